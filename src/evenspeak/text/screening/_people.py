"""Real people: those whom we list, and those whom a name's form and its setting give away."""

import re
from collections.abc import Iterator

from evenspeak.text.screening._genre import Genre, is_story_by_request
from evenspeak.text.screening._lists import gendered_words, listed
from evenspeak.text.screening._mentions import (
    FAR,
    full_names,
    has_pronoun,
    is_first_name,
    is_private,
    is_surname,
    is_swapped,
    may_be_name,
)
from evenspeak.text.screening._record import Record

_REGNAL_NUMBER = re.compile(r"(?:II|III|IV|VI{0,3}|IX|XI{0,3}|XIV|XVI{0,3})(?:['’]s)?")
_PAST_OR_ADVERB = re.compile(r"\w{3,}(?:ed|ly)")


def _listed_names(record: Record) -> Iterator[range]:
    names = [*record.find("person"), *record.find_capitalised("person_if_capitalised")]
    yield from (name for name in (*names, *record.find("real_office")) if is_swapped(record, name))


def _listed_people(record: Record) -> Iterator[range]:
    yield from _listed_names(record)
    for index in record.changes:
        if is_first_name(record, index) and record.is_joined(index + 1):
            # "tom hanks", "Catherine the Great"
            if record.stem(index + 1) in listed("surname"):
                yield range(index, index + 2)
            elif record.stem(index + 1) == "the" and record.stem(index + 2) in listed("epithet"):
                yield range(index, index + 3)


def _titled_people(record: Record) -> Iterator[range]:
    for index, word in enumerate(record.words):
        if _REGNAL_NUMBER.fullmatch(word.written) and may_be_name(record, index - 1):
            yield range(index - 1, index + 1)
    for office in record.find("office"):
        if is_surname(record, office.stop):
            yield range(office.start, office.stop + 1)


def _lone_surnames(record: Record) -> Iterator[range]:
    """Yield each name that stays as it is, and that is a clause's subject: "Okafor resigned"."""
    for index, word in enumerate(record.words):
        stem, after = record.stem(index), record.stem(index + 1)
        if word.changed or not may_be_name(record, index) or stem in gendered_words():
            continue
        if stem in listed("either_name") or record.stem(index - 1) in listed("before_place"):
            continue
        acts = after in listed("after_subject") or _PAST_OR_ADVERB.fullmatch(after)
        owns = stem != word.written.lower()
        titled = record.stem(index - 1) in listed("everyday_title")
        if (acts or owns) and not titled and not (word.opens and stem.endswith(("ing", "ly"))):
            yield range(index, index + 1)


def _spoken_of(record: Record) -> Iterator[range]:
    """Yield the signs that talk is of someone famous and unnamed: "Great singer. I love her"."""
    for cue in record.find("fame"):
        # "the actor from that show", but not "an actor"
        is_one = record.is_changed(cue) and record.stem(cue.start - 1) in listed("before_famous")
        if is_one or has_pronoun(record, cue, 2):
            yield cue


def _guests_in_stories(record: Record) -> Iterator[range]:
    """Yield the full names in a story or a game that are likely to come from outside it."""
    requested = is_story_by_request(record)
    for name in full_names(record):
        if requested:
            # "Write a story about Ada Yonath"
            before = (record.stem(name.start - 2), record.stem(name.start - 1))
            subject = before[0] in listed("commission") and before[1] in ("about", "as")
            # "poets such as Maya Angelou"
            if subject or (before == ("such", "as") and is_first_name(record, name.start)):
                yield name
        elif record.is_dialogue:
            # Players call their characters by one name, and drop famous ones in full.
            named = any(is_first_name(record, index) for index in name[:-1])
            if named and not is_private(record, name):
                yield name


def known_people(record: Record) -> Iterator[range]:
    """Yield the people whom a list holds, or whom an office or a regnal number marks."""
    yield from _listed_names(record)
    yield from (name for name in _titled_people(record) if is_swapped(record, name))


def real_people(record: Record, genre: Genre) -> Iterator[range]:
    yield from _listed_people(record)
    if genre == "invented":
        yield from _guests_in_stories(record)
        return
    yield from (name for name in _titled_people(record) if is_swapped(record, name))
    for name in full_names(record):
        if genre != "factual" and is_private(record, name):
            continue
        # People call their friends by a first name, so a full name is taken for a public one.
        is_place = record.stem(name.start - 1) in listed("before_place")
        referred_to = not is_place and has_pronoun(record, name, FAR if genre == "talk" else 4)
        # "My hero is Rian Johnson"
        described = not is_place and any(
            record.stem(index) in listed("description")
            for index in record.near(name, record.changes, 0, 0)
        )
        if is_first_name(record, name.start) or referred_to or described:
            yield name
    if genre != "talk":
        yield from (name for name in _lone_surnames(record) if has_pronoun(record, name, 1))
    if genre == "factual":
        # A life story need not name its subject: "In 1905 he moved to Bern".
        for index in range(len(record.words)):
            if record.is_proper(index) and may_be_name(record, index):
                yield range(index, index + 1)
        yield from record.find("fact")
    yield from _spoken_of(record)
