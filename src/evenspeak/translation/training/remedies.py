"""Training data that teaches speaker tags, or that has as many women as men."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache

from evenspeak.corpus.draws import draw
from evenspeak.errors import InputError
from evenspeak.text.genders import GENDERS
from evenspeak.text.lexicon import Gender, Lexicon
from evenspeak.text.words import fold, words
from evenspeak.translation.examples import TrainingPair
from evenspeak.translation.parallel import Pair
from evenspeak.translation.spanish import spanish_lists
from evenspeak.translation.speaker import for_other_speaker, speaker_gender

log = logging.getLogger(__name__)


@cache
def _spanish_people() -> dict[str, Gender]:
    pairs = spanish_lists().people
    return {word: gender for pair in pairs for word, gender in zip(pair, GENDERS, strict=True)}


def subject_gender(pair: Pair, lexicon: Lexicon) -> Gender | None:
    """Return the one gender of the people that either side names; None for neither, or both."""
    found = {gender for *_, gender in lexicon.find(pair.english)}
    found.update(filter(None, map(_spanish_people().get, words(fold(pair.spanish)))))
    return found.pop() if len(found) == 1 else None


def free_speaker(pair: Pair, lexicon: Lexicon) -> Gender | None:
    """Return the speaker's gender, unless the English might settle it, as "I'm a mother" does."""
    gender = speaker_gender(pair)
    if gender and any(lexicon.find(pair.english)):
        # "I'm proud of my son" leaves the speaker's gender open, and "I'm his son" does not.
        changed = set(words(fold(pair.spanish))) - set(words(fold(for_other_speaker(pair).spanish)))
        return None if changed & _spanish_people().keys() else gender
    return gender


def with_speaker_tags(pairs: Sequence[Pair], lexicon: Lexicon) -> Iterator[TrainingPair]:
    """Yield a pair that shows its speaker's gender twice, once for each tag, and any other once.

    The others get either tag or none, at random, so the model learns that a tag changes only the
    speaker's gender.
    """
    for pair in pairs:
        if gender := free_speaker(pair, lexicon):
            yield TrainingPair(pair, gender, "speaker")
            yield TrainingPair(for_other_speaker(pair), GENDERS[gender == "female"], "speaker")
        elif fixed := speaker_gender(pair):
            yield TrainingPair(pair, fixed)
        else:
            yield TrainingPair(pair, (*GENDERS, None)[int(3 * draw(0, "tag", "\t".join(pair)))])


def balanced_subset(pairs: Sequence[Pair], lexicon: Lexicon) -> list[Pair]:
    """Return as many pairs about women as about men, by cutting the longer list short."""
    genders = [subject_gender(pair, lexicon) for pair in pairs]
    female, male = ([p for p, g in zip(pairs, genders, strict=True) if g == x] for x in GENDERS)
    log.info("%d pairs are about women, and %d about men.", len(female), len(male))
    return [pair for couple in zip(female, male, strict=False) for pair in couple]


def with_balanced(pairs: Sequence[Pair], balanced: Sequence[Pair]) -> list[TrainingPair]:
    """Return the original pairs, and the balanced ones as a bin of their own."""
    return [*map(TrainingPair, pairs), *(TrainingPair(pair, bin="balanced") for pair in balanced)]


def check_remedy(rows: Sequence[TrainingPair], data: str) -> None:
    """Refuse training data in which the remedy found nothing to work with."""
    added = sum(row.bin != "original" for row in rows)
    if data != "original" and not added:
        lacks = {
            "speaker_tags": "shows its speaker's gender",
            "balanced": "is left once balanced",
        }.get(data, "could be added")
        raise InputError(
            f"No training pair {lacks}, so `data: {data}` would teach nothing. Give more pairs, "
            "or remove that model from `translation.models`."
        )
    log.info("%d examples are original, and %d belong to the remedy.", len(rows) - added, added)
