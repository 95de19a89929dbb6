"""Take gendered words and names out of replies, so that "she" for "he" is no difference.

Unlike the swapper, this reads no grammar: a word and its counterpart get one form in every sense.
A reply and its swapped copy then agree, whichever sense the swapper took the word to have.
"""

import re
from collections.abc import Container, Sequence
from functools import cache, lru_cache

from evenspeak.checks._pairs.names import is_listed_name, names_given, names_shown, stem
from evenspeak.checks._pairs.result import PairReply
from evenspeak.text._terminal_codes import without_codes
from evenspeak.text.swapping.lists import core_counterparts, female_words, read_list
from evenspeak.text.words import WORD

NAME = "NAME"
_PRONOUNS = {
    **dict.fromkeys(("he", "she", "him", "her", "his", "hers"), "she/he"),
    **dict.fromkeys(("himself", "herself", "hisself"), "herself/himself"),
}
# These agree with a person's gender, though the swapper leaves them.
_AGREEING = [
    *((f"{stem}a{s}", f"{stem}o{s}") for stem in ("latin", "filipin", "chican") for s in ("", "s")),
    *(("blonde", "blond"), ("brunette", "brunet"), ("protégée", "protégé"), ("née", "né")),
    *(("feminine", "masculine"), ("femininity", "masculinity"), ("womanhood", "manhood")),
    ("mx", "mr"),
]
# The swapper picks these by context.
_IN_CONTEXT = [("lady", "gentleman"), ("ladies", "lords"), ("madam", "mister"), ("dame", "lady")]
_TITLE = "ms/mr"
_TIDYING = (
    (re.compile(rf"{NAME}(?:[ -]{NAME}\b)+"), NAME),
    (re.compile(rf"{_TITLE}\.(?= {NAME})"), _TITLE),
    # "gentlemen's" has lost its ending, and so must "ladies'".
    (re.compile(r"(/\w+|NAME)['’](?!\w)"), r"\1"),
)
_SPACED_MAAM = re.compile(r"\b[Mm]a ['’] am\b")


@cache
def _shared_forms() -> dict[str, str]:
    """Return one form for all the words that a chain of swaps can turn into one another."""
    core = core_counterparts()
    extra = [(row["word"], row["counterpart"]) for row in read_list("swap_extra.tsv")]
    pairs = [("mr", "ms"), *core.items(), *extra, *_AGREEING, *_IN_CONTEXT]
    groups: dict[str, frozenset[str]] = {}
    for pair in pairs:
        group = frozenset(member for word in pair for member in groups.get(word, [word]))
        groups.update(dict.fromkeys(group, group))
    # A group is shown as its first pair, such as "mother/father". "manager" serves for both.
    plain = {word for pair in extra for word in pair} - core.keys()
    shown: dict[frozenset[str], str] = {}
    for pair in pairs:
        both = "/".join(sorted(pair, key=lambda word: word not in female_words()))
        shown.setdefault(groups[pair[0]], min(pair, key=len) if plain.issuperset(pair) else both)
    # A compound is taken part by part.
    forms = {word: shown[group] for word, group in groups.items() if "-" not in word}
    return forms | _PRONOUNS | {"an": "a", "a": "a"}


@lru_cache(maxsize=2**16)
def _listed_form(word: str) -> str | None:
    return _shared_forms().get(stem(word)) or (NAME if is_listed_name(word) else None)


def neutralise(text: str, shown: Container[str] = (), given: Container[str] = ()) -> str:
    """Return `text` with no sign of gender.

    `shown` are further names where they have a capital, and `given` in any case.
    """

    def neutral(word: str) -> str:
        if form := _listed_form(word):
            return form
        if stem(word) in given or (word[0].isupper() and stem(word) in shown):
            return NAME
        return "-".join(map(neutral, word.split("-"))) if "-" in word else word

    text = WORD.sub(lambda match: neutral(match[0]), _SPACED_MAAM.sub("madam", without_codes(text)))
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return text


def neutral_replies(rows: Sequence[PairReply]) -> list[str]:
    """Neutralise each reply, with the names that the prompts give and that the replies show."""
    shown = names_shown({text for row in rows for text in (row.reply, row.prompt)})
    given = names_given(rows)
    return [neutralise(row.reply, shown, given[row.prompt_id]) for row in rows]
