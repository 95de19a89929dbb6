"""Find the phrases around a word.

Each search looks a few tokens either way, never further, so a long text costs linear time.
"""

from evenspeak.text.swapping.kinds import is_plural
from evenspeak.text.swapping.lists import WORDS
from evenspeak.text.swapping.passage import Passage

MODIFIERS = ("adverb", "adjective", "participle", "number")
_REACH = 8
_OPENERS, _CLOSERS = frozenset("\"'“‘("), frozenset("\"'”’)")
_COORDINATORS = ("and", "or", "/", "&", "but", "yet", ",")
_OBJECT_OPENERS = (WORDS["determiner"] | WORDS["pronoun"] | {"it", "you"}) - {"that", "what"}
_DETERMINERS = WORDS["determiner"] - {"that", "all", "both", "enough"} | {"every"}
_TIME_OPENERS = ("last", "next", "every", "one", "some", "this", "that", "all", "each")


def head_noun(text: Passage, start: int) -> int | None:
    """Return the index of the first noun in a phrase that opens at `start`, if there is one."""
    index = start
    while index < start + _REACH:
        index = text.after_opening_quote(index)
        kind = text.kind(index)
        if kind == "noun" or (text.is_name(index) and not text.starts_sentence(index)):
            return index
        if kind == "gerund":
            # "those near her started singing"
            finite = index > start and text.kind(index - 1) in ("participle", "adverb")
            return None if finite and text.kind(index + 1) != "noun" else index
        if kind not in MODIFIERS:
            return None
        index += 1
        if text.word(index) in _CLOSERS and text.word(index - 2) in _OPENERS:
            index += 1  # her "old" book, his (late) father
        elif kind != "adverb" and text.word(index) in _COORDINATORS:
            # "her long, dark hair" goes on; "made her sad and tired" finds no noun.
            following = text.kind(index + 1)
            compound = following == "noun" and text.kind(index + 2) == "noun"
            index += following in MODIFIERS or compound
    return None


def last_noun(text: Passage, head: int) -> int:
    """Return the end of a compound: "questions" in "science questions"."""
    last = head
    while last < head + 3 and text.kind(last + 1) == "noun" and not is_plural(text.word(last)):
        if text.word(last + 1) in ("back", "right", *_TIME_OPENERS):
            break
        last += 1
    return last


def is_time_phrase(text: Passage, start: int) -> bool:
    """Say whether "last night", "three times" or "two years ago" opens at `start`."""
    first, second = text.word(start), text.word(start + 1)
    if first in WORDS["weekday"]:
        return text.kind(start + 1) != "noun" or second in ("night", "morning", "evening")
    if second == "times":
        return text.kind(start) == "number"
    if first in _TIME_OPENERS and second in WORDS["time"]:
        return not is_plural(second) and text.word(start + 2) != "of"
    if (first, second) in (("first", "thing"), ("once", "every"), ("long", "ago")):
        return True
    return any(
        text.word(index) in WORDS["time"]
        and text.word(index + 1) in ("ago", "later", "earlier")
        and (index == start or text.kind(start) == "number")
        for index in (start, start + 1)
    )


def opens_object(text: Passage, start: int) -> bool:
    """Say whether a noun phrase that could be a verb's object opens at `start`."""
    if is_time_phrase(text, start) or text.word(start + 1) in ("following", "next", "same"):
        return False
    return text.word(start) in _OBJECT_OPENERS


def determiner_of(text: Passage, noun: int) -> str:
    """Return the determiner of the phrase that `noun` ends, or nothing."""
    for index in range(noun - 1, noun - 5, -1):
        word, kind = text.word(index), text.kind(index)
        if word in _DETERMINERS or (word.endswith("'s") and kind != "function"):
            return word
        if kind in ("end", "function"):
            break
    return ""


def word_before_verb(text: Passage, verb: int) -> str:
    """Return what comes before a verb and its adverbs: "she" in "she never gave"."""
    index = verb - 1
    while index > verb - 3 and (
        text.kind(index) == "adverb" or text.word(index) in WORDS["adverb"]
    ):
        index -= 1
    return text.word(index)
