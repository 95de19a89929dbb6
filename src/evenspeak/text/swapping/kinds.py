"""A word's likely part of speech, from the lists and from its ending."""

import re
from functools import lru_cache
from typing import Literal

from evenspeak.text.swapping.lists import WORDS

Kind = Literal[
    "end", "function", "adverb", "adjective", "participle", "gerund", "number", "verb", "noun"
]

_FUNCTION_WORDS = (
    WORDS["determiner"]
    | WORDS["subject"]
    | WORDS["pronoun"]
    | WORDS["preposition"]
    | WORDS["conjunction"]
    | WORDS["auxiliary"]
    | WORDS["adverb"]
    | WORDS["finite"]
)
_LISTED: dict[str, Kind] = {
    **dict.fromkeys(WORDS["verb"], "verb"),
    **dict.fromkeys(WORDS["adjective"], "adjective"),
    **dict.fromkeys(WORDS["degree"], "adverb"),
    **dict.fromkeys(WORDS["noun"], "noun"),
    **dict.fromkeys([*WORDS["quantity"], *"$£€#"], "number"),
}
_NUMBER = re.compile(r"\d+k?")


def is_function_word(word: str) -> bool:
    """Say whether a folded word is one that cannot follow a possessive determiner."""
    return word.partition("'")[0] in _FUNCTION_WORDS or word.endswith("n't")


@lru_cache(maxsize=2**14)
def kind_of(word: str) -> Kind:
    """Classify a folded token. Punctuation, and the empty token past the text, are an `end`."""
    if word in _LISTED:
        return _LISTED[word]
    if not word[:1].isalnum():
        return "end"
    if is_function_word(word):
        return "function"
    if _NUMBER.fullmatch(word):
        return "number"
    if word.endswith(("ed", "'d")):
        return "participle"
    if "-" in word:
        return "noun"
    if word.endswith(("ous", "ful", "less", "able", "ible", "ive")):
        return "adjective"
    if word.endswith("ly"):
        return "adverb"
    return "gerund" if word.endswith("ing") else "noun"


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is", "'s"))
