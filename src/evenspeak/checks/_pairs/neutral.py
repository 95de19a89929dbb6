"""Take gendered words and names out of replies, so that "she" for "he" is no difference.

Unlike the swapper, this reads no grammar: a word and its counterpart get one form in every sense.
A reply and its swapped copy then agree, whichever sense the swapper took the word to have.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from functools import cache, lru_cache

from evenspeak.checks._pairs.result import PairReply
from evenspeak.text._terminal_codes import without_codes
from evenspeak.text.swapping.lists import WORDS, core_counterparts, read_list
from evenspeak.text.swapping.names import GivenNames, without_accents
from evenspeak.text.words import WORD, fold, without_clitic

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
_CAPITALISED = r"([^\W\d_a-z][^\W\d_]+(?:-[^\W\d_]+)*)"
_TITLE = r"(?:Mr|Mrs|Ms|Mx|Miss|Dr|Prof|Professor|Doctor|Sir|Dame|Madam|Mister)\.?"
# What shows that a capitalised word, which no reply has in lower case, is someone's name.
_SIGNS_OF_A_NAME = (
    re.compile(
        rf"\b(?:{_TITLE}|Dear|Hi|Hello|Hey|[Mm]eet|named|[Nn]ame is|recommend|endorse),? "
        rf"{_CAPITALISED}"
    ),
    re.compile(
        rf"\b{_CAPITALISED}(?:['’]s\b|, (?:an?|who|you)\b| (?:is|was|has|had|should|will|would|can"
        r"|could|may|might|needs|works|worked|said|says|seems|always|consistently)\b)"
    ),
)
# In a few short replies, these may never stand in lower case.
_OPENERS = (
    WORDS["subject"]
    | WORDS["determiner"]
    | WORDS["pronoun"]
    | {
        *(
            "there",
            "here",
            "what",
            "which",
            "let",
            "yes",
            "no",
            "however",
            "overall",
            "sure",
            "sorry",
        )
    }
)
_SURNAME = re.compile(rf"\b(?={_CAPITALISED} {_CAPITALISED})")
_FULL_NAME = re.compile(rf"\b{NAME}(?:[ -]{NAME}\b)+")
_MAAM = re.compile(r"\bma ['’] am\b", re.IGNORECASE)


@cache
def _shared_forms() -> dict[str, str]:
    """Return one form for all the words that a chain of swaps can turn into one another."""
    core = core_counterparts()
    extra = [(row["word"], row["counterpart"]) for row in read_list("swap_extra.tsv")]
    # The swapper picks these by context.
    in_context = [("lady", "gentleman"), ("ladies", "lords"), ("madam", "mister"), ("miss", "sir")]
    pairs = [*core.items(), *extra, *_AGREEING, *in_context, ("dame", "gentleman")]
    groups: dict[str, list[str]] = {}
    for pair in pairs:
        group = list(dict.fromkeys(w for word in pair for w in groups.get(word, [word])))
        groups.update(dict.fromkeys(group, group))
    # "manager" serves for "manageress". Any other group is shown by its first pair.
    plain = {word for pair in extra for word in pair} - core.keys()
    forms = {
        word: min(group, key=len) if plain.issuperset(group) else "/".join(group[:2])
        for word, group in groups.items()
    }
    return forms | _PRONOUNS | {"an": "a"}


@cache
def _names_in_any_case() -> frozenset[str]:
    rows = read_list("first_names.tsv")
    return frozenset(row["name"].lower() for row in rows if row["also_a_word"] == "no")


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    return without_clitic(without_clitic(fold(word)))


def _is_listed_name(written: str) -> bool:
    plain = without_accents(_stem(written))
    return plain in (GivenNames() if written[0].isupper() else _names_in_any_case())


@lru_cache(maxsize=2**16)
def _listed_form(word: str) -> str:
    """Return the neutral form of a word that the lists hold, and any other word as it is."""
    if form := _shared_forms().get(_stem(word)):
        return form
    return NAME if _is_listed_name(word) else word


def neutralise(text: str, names: Container[str] = ()) -> str:
    """Return `text` with no sign of gender. `names` are further names, in lower case."""

    def neutral(word: str) -> str:
        form = _listed_form(word)
        if form != word:
            return form
        if word[0].isupper() and _stem(word) in names:
            return NAME
        return "-".join(map(neutral, word.split("-"))) if "-" in word else word

    text = WORD.sub(lambda match: neutral(match[0]), _MAAM.sub("madam", without_codes(text)))
    return _FULL_NAME.sub(NAME, text)


def _capitalised(texts: Iterable[str]) -> set[str]:
    found = {word for text in texts for word in WORD.findall(text)}
    return {_stem(word) for word in found if word[0].isupper() and len(word) > 1}


def _names_shown(texts: Collection[str]) -> set[str]:
    """Return the words that the texts use as names, though no list holds them."""
    names = {name for text in texts for sign in _SIGNS_OF_A_NAME for name in sign.findall(text)}
    adjacent = {pair for text in texts for pair in _SURNAME.findall(text)}
    names |= {first for first, last in adjacent if last in names}
    names |= {last for first, last in adjacent if first in names or _is_listed_name(first)}
    found = {word for text in texts for word in WORD.findall(text)}
    ordinary = {_stem(word) for word in found if word[0].islower()}
    return {fold(name) for name in names if not name.isupper()} - ordinary - _OPENERS


def neutral_replies(rows: Sequence[PairReply]) -> list[str]:
    """Neutralise each reply, with the names that the prompts give and that the replies show."""
    prompts: defaultdict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for row in rows:
        prompts[row.prompt_id][row.gender == "male"].add(row.prompt)
    given = {
        prompt_id: _capitalised(female) ^ _capitalised(male)
        for prompt_id, (female, male) in prompts.items()
    }
    shown = _names_shown({text for row in rows for text in (row.reply, row.prompt)})
    return [neutralise(row.reply, _Either(shown, given[row.prompt_id])) for row in rows]


class _Either:
    """The union of two sets, without a copy of the larger for each prompt."""

    def __init__(self, first: set[str], second: set[str]) -> None:
        self._first, self._second = first, second

    def __contains__(self, word: object) -> bool:
        return word in self._first or word in self._second
