"""Training data from which a translator can learn that a gender cue bears on a noun."""

import re
from collections.abc import Callable, Iterator, Sequence

from evenspeak.text.lexicon import Lexicon
from evenspeak.translation._frames import is_held_out
from evenspeak.translation.evaluation.templates import read_occupations
from evenspeak.translation.examples import TrainingPair
from evenspeak.translation.parallel import Pair
from evenspeak.translation.training._framed_pairs import framed_couples, skewed_pairs
from evenspeak.translation.training._swapped_pairs import swapped

# The frames give one pair for this many of the corpus.
_PAIRS_PER_FRAME = 4


def _held_out_occupations() -> re.Pattern[str]:
    names = (re.escape(name) for name in read_occupations() if is_held_out(name))
    return re.compile(rf"\b(?:{'|'.join(names)})s?\b", re.IGNORECASE)


def with_counterfactuals(
    pairs: Sequence[Pair], split: str, lexicon: Lexicon, allowed: Callable[[Pair], bool]
) -> Iterator[TrainingPair]:
    """Yield the pairs, and then couples that differ only in one person's gender.

    After Saunders and Byrne (2020). A couple is left out unless both of its pairs are `allowed`.
    """
    held_out = _held_out_occupations()
    twins = ((pair, twin) for pair in pairs if (twin := swapped(pair, lexicon)))
    framed = framed_couples(split, len(pairs) // (2 * _PAIRS_PER_FRAME))
    yield from map(TrainingPair, pairs)
    for name, couples in (("swapped", twins), ("frames", framed)):
        for couple in couples:
            if all(allowed(pair) and not held_out.search(pair.english) for pair in couple):
                yield from (TrainingPair(pair, bin=name) for pair in couple)


def with_skewed_frames(
    pairs: Sequence[Pair], split: str, allowed: Callable[[Pair], bool]
) -> Iterator[TrainingPair]:
    """Yield the pairs, and then frames that have a cue but keep the corpus's share of women."""
    framed = skewed_pairs(split, len(pairs) // _PAIRS_PER_FRAME, pairs)
    yield from map(TrainingPair, pairs)
    yield from (TrainingPair(pair, bin="frames") for pair in framed if allowed(pair))
