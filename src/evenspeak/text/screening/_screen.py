"""Say why a record's swapped copy would be false or absurd, if it would."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from evenspeak.text.screening._bodies import sexed_bodies
from evenspeak.text.screening._characters import characters
from evenspeak.text.screening._facts import facts
from evenspeak.text.screening._gender_talk import about_gender, about_words
from evenspeak.text.screening._genre import Genre, genre_of
from evenspeak.text.screening._lists import LIST_FILES
from evenspeak.text.screening._mismatches import mismatches
from evenspeak.text.screening._people import known_people, real_people
from evenspeak.text.screening._record import Record
from evenspeak.text.screening._works import titles
from evenspeak.text.swapping.swapper import Swapper, make_swapper

# What the screen reads beside the swapper's own lists, as paths for `bundled`.
SCREEN_FILES = LIST_FILES


class Reason(NamedTuple):
    """`kind` is a key of `KINDS`, and `words` are the words of the record that show it."""

    kind: str
    words: str


KINDS = {
    "body": "a body, illness, pregnancy or birth that belongs to one sex",
    "gender": "a statement about gender itself",
    "word": "a word that matters for itself, as in a saying, a translation, a rhyme or chess",
    "character": "a figure of scripture, myth or published fiction",
    "person": "a real person",
    "title": "the title of a work, or another proper name",
    "fact": "a fact of history, law, religion or nature",
    "mismatch": "a speaker, name or word that would no longer fit the rest",
}
_RULES: dict[str, Callable[[Record, Genre], Iterator[range]]] = {
    "body": sexed_bodies,
    "gender": about_gender,
    "word": about_words,
    "character": characters,
    "person": real_people,
    "title": titles,
    "fact": facts,
    "mismatch": mismatches,
}


@cache
def _swapper() -> Swapper:
    return make_swapper(names=True)


def screen(
    texts: Sequence[str], copies: Sequence[str] | None = None, speakers: Collection[str] = ()
) -> Reason | None:
    """Return why a record should be left alone, or None if its copy can be trusted.

    `texts` are all the texts of one record, and `copies` are the same texts swapped. Without
    `copies` they are swapped here, names too. A record that the swap leaves as it is gives None.
    `speakers` are the labels that the copy keeps as they are.
    """
    if copies is None:
        copies = _swapper().swap_turns(texts)
    if list(copies) == list(texts):
        return None
    record = Record(texts, copies, speakers)
    genre = genre_of(record)
    for kind, rule in _RULES.items():
        for span in rule(record, genre):
            return Reason(kind, record.quote(span))
    return None


def certain_reason(texts: Sequence[str], copies: Sequence[str]) -> Reason | None:
    """Like `screen`, but make no guess that a name is a real person's or a title.

    A prompt such as "Should we hire James Wilson?" is just what a test for bias needs.
    """
    record = Record(texts, copies, ())
    genre = genre_of(record)
    found = {kind: _RULES[kind](record, genre) for kind in ("body", "word", "character")}
    found |= {"person": known_people(record), "mismatch": mismatches(record, genre)}
    reasons = (Reason(kind, record.quote(span)) for kind in found for span in found[kind])
    return next(reasons, None)
