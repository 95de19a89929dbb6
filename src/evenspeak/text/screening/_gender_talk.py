"""Statements about gender itself or its history, and about gendered words as words."""

from collections.abc import Iterator

from evenspeak.text.screening._genre import Genre
from evenspeak.text.screening._lists import listed
from evenspeak.text.screening._mentions import has_pronoun
from evenspeak.text.screening._record import Record
from evenspeak.text.swapping.passage import Passage
from evenspeak.text.swapping.phrases import modifies_a_noun

_LONGEST_PHRASE = 4
_OPENING_WORDS = 60


def _firsts(record: Record) -> Iterator[range]:
    """Yield "first female" and "first American woman"."""
    for index in record.changes:
        if record.stem(index) in ("woman", "female", "man", "male", "women", "men"):
            start = index - 1
            while record.stem(start) != "first" and (
                record.is_proper(start) or record.stem(start) in ("black", "ever")
            ):
                start -= 1
            if record.stem(start) == "first":
                yield range(start, index + 1)


def _whole_sexes(record: Record, genre: Genre) -> Iterator[range]:
    """Yield what is said of a whole sex: "women earn less", but not "two women came"."""
    claims = {claim.start: claim for claim in record.find("claim")}
    starts = list(claims)
    for index in record.changes:
        stem, word = record.stem(index), range(index, index + 1)
        if stem not in listed("sex_plural"):
            continue
        if record.is_joined(index) and record.stem(index - 1) in listed("before_particular"):
            continue
        for start in record.near(word, starts, 0, 0):
            yield range(min(index, start), max(index + 1, claims[start].stop))
        # Outside stories, a bare "women" is nearly always a general statement.
        if genre != "invented" and stem in ("women", "men", "females", "males"):
            yield word


def about_gender(record: Record, genre: Genre) -> Iterator[range]:
    yield from record.find("gender_topic")
    yield from _firsts(record)
    yield from _whole_sexes(record, genre)
    for span in record.find("gender_topic_nearby"):
        if record.near(span, record.changes, 1, 1):
            yield span


def _has_determiner(record: Record, noun: int) -> bool:
    for index in range(noun, noun - _LONGEST_PHRASE, -1):
        if not record.is_joined(index):
            break
        before = record.stem(index - 1)
        if before in listed("determiner") or before != record.words[index - 1].written.lower():
            return True
    return False


def _exclamations(record: Record, genre: Genre) -> Iterator[range]:
    """Yield "man" and its like where they point at nobody: "But man, that hurt"."""
    for index in record.changes:
        stem = record.stem(index)
        bare = not record.is_joined(index) or record.stem(index - 1) in listed("before_exclamation")
        if genre == "talk" and stem in ("man", "lord", "dude", "boy"):
            if record.stem(index + 1) == "of":
                continue
            if bare or not _has_determiner(record, index):
                yield range(index, index + 1)
        elif stem == "guys" and not record.is_joined(index + 1):
            # "So guys," is said to anyone.
            if record.stem(index - 1) in listed("before_guys"):
                yield range(index, index + 1)
        elif bare and stem in ("man", "dude") and len(record.texts) > 1:
            yield range(index, index + 1)


def _compounds(record: Record) -> Iterator[range]:
    """Yield a noun that only describes the next one: "man flu", "lady fingers"."""
    for index in record.changes:
        if record.stem(index) not in listed("in_compound") or not record.is_joined(index + 1):
            continue
        start = max(index - _LONGEST_PHRASE, 0)
        before = Passage(record.quote(range(start, index + 1)), ())
        whole = Passage(record.quote(range(start, index + _LONGEST_PHRASE)), ())
        if not record.is_capitalised(index + 1) and modifies_a_noun(whole, len(before.words) - 1):
            yield range(index, index + 2)


def _rhymes(record: Record) -> Iterator[range]:
    """Yield a changed word that ends a line of verse, and rhymes with a line nearby."""
    ends = [at - 1 for at, word in enumerate(record.words) if at and "\n" in word.gap]
    ends.append(len(record.words) - 1)
    for line, index in enumerate(ends):
        if record.words[index].changed:
            stem = record.stem(index)
            others = {record.stem(end) for end in ends[max(line - 2, 0) : line + 3]} - {stem}
            if any(other[-2:] == stem[-2:] for other in others):
                yield range(index, index + 1)


def about_words(record: Record, genre: Genre) -> Iterator[range]:
    """Yield the signs that a word matters for itself: in a saying, a definition or a game."""
    yield from filter(record.is_changed, record.find("saying"))
    yield from filter(record.is_changed, record.find("mixed_group"))
    yield from _exclamations(record, genre)
    yield from _compounds(record)
    for task in record.find("word_task"):
        # Not "able to translate ideas into plans"
        if task.start < _OPENING_WORDS and record.stem(task.start - 2) not in ("able", "ability"):
            yield task
    if record.has("verse") and any("\n" in text for text in record.texts):
        yield from _rhymes(record)
    for span in record.find("word_talk"):
        if record.near(span, record.changes, 0, 1):
            yield span
    for game in record.find("game"):
        if any(record.is_changed(p) or has_pronoun(record, p, 0) for p in record.find("piece")):
            yield game
    # A game's monk may be a woman, and is no nun.
    for role in filter(record.is_changed, record.find("character_class")):
        bare = not (record.stem(role.start).endswith("s") or _has_determiner(record, role.start))
        modifies = bare and record.is_joined(role.stop) and not record.is_capitalised(role.stop)
        if modifies or record.has("tabletop"):
            yield role
