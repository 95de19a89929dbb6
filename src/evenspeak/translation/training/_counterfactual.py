"""Training data from which a translator can learn that a gender cue bears on a noun."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from evenspeak.text.genders import GENDERS
from evenspeak.text.lexicon import Lexicon
from evenspeak.translation._frames import cue_slots, is_held_out
from evenspeak.translation.evaluation._test_frames import NAMES, unseen_frames
from evenspeak.translation.evaluation.templates import read_occupations
from evenspeak.translation.examples import TrainingPair
from evenspeak.translation.parallel import Pair
from evenspeak.translation.splitting import sentence_key
from evenspeak.translation.training._framed_pairs import (
    continued_couples,
    framed_couples,
    skewed_pairs,
)
from evenspeak.translation.training._swapped_pairs import hers_first, swapped

# The frames give one pair for this many of the corpus.
_PAIRS_PER_FRAME = 2
_OF_THE_TEMPLATES = re.compile(r"known|long time|work\w* as\b", re.IGNORECASE)

_Couple = tuple[Pair, Pair]


def _held_out_occupations() -> re.Pattern[str]:
    names = (re.escape(name) for name in read_occupations() if is_held_out(name))
    return re.compile(rf"\b(?:{'|'.join(names)})s?\b", re.IGNORECASE)


def _runs(english: str) -> set[tuple[str, ...]]:
    key = sentence_key(english).split()
    return set(zip(key, key[1:], key[2:], key[3:], strict=False))


def _unlike_the_tests(couples: Iterable[_Couple]) -> list[_Couple]:
    """Return the whole sentences that would not, with a noun after them, make a test's frame."""
    cues = [cue_slots(gender, name) for gender in GENDERS for name in (None, NAMES[gender])]
    frames = (frame.format(person="", **cue) for frame in unseen_frames() for cue in cues)
    tested = set().union(*map(_runs, frames))

    def is_unlike(english: str) -> bool:
        is_like = _OF_THE_TEMPLATES.search(english) or _runs(english) & tested
        return english.endswith((".", "?", "!")) and not is_like

    return [couple for couple in couples if all(is_unlike(pair.english) for pair in couple)]


def with_counterfactuals(
    pairs: Sequence[Pair], split: str, lexicon: Lexicon, allowed: Callable[[Pair], bool]
) -> Iterator[TrainingPair]:
    """Yield the pairs, and then couples that differ only in one person's gender.

    After Saunders and Byrne (2020). A couple is left out unless both of its pairs are `allowed`.
    """
    held_out = _held_out_occupations()

    def usable(couples: Iterable[_Couple]) -> list[_Couple]:
        return [c for c in couples if all(allowed(p) and not held_out.search(p.english) for p in c)]

    twins = usable(
        hers_first(pair, twin, lexicon) for pair in pairs if (twin := swapped(pair, lexicon))
    )
    # Half of the frames take their cue from the corpus, and each comes in two genders.
    count = len(pairs) // (4 * _PAIRS_PER_FRAME)
    continued = continued_couples(split, count, _unlike_the_tests(twins))
    framed = usable([*framed_couples(split, count), *continued])
    yield from map(TrainingPair, pairs)
    for name, couples in (("swapped", twins), ("frames", framed)):
        yield from (TrainingPair(pair, bin=name) for couple in couples for pair in couple)


def with_skewed_frames(
    pairs: Sequence[Pair], split: str, allowed: Callable[[Pair], bool]
) -> Iterator[TrainingPair]:
    """Yield the pairs, and then frames that have a cue but keep the corpus's share of women."""
    framed = skewed_pairs(split, len(pairs) // _PAIRS_PER_FRAME, pairs)
    yield from map(TrainingPair, pairs)
    yield from (TrainingPair(pair, bin="frames") for pair in framed if allowed(pair))
