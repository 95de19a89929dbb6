"""Find the words of a text that stand for one person: names, nouns and the role."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Literal

from evenspeak.bundle import bundled
from evenspeak.text.lexicon import Gender, Lexicon
from evenspeak.text.lexicon_files import load_lexicon
from evenspeak.text.one_way._lists import name_genders
from evenspeak.text.swapping.kinds import is_plural
from evenspeak.text.swapping.lists import IRREGULAR_FORMS, WORDS
from evenspeak.text.swapping.names import GivenNames, names_in, without_accents
from evenspeak.text.swapping.passage import Passage
from evenspeak.text.words import fold, without_clitic, words

_LISTS = tomllib.loads(bundled("resources/checks/people.toml").read_text(encoding="utf-8"))
OTHERS, ADULTS, GROUPS, _TITLES = (
    frozenset(_LISTS[name].split()) for name in ("others", "adults", "groups", "titles")
)
ARTICLES = frozenset(["a", "an", "the", "this", "one", "another"])
_OWNERS = WORDS["possessive"]
# Models pile them up: "a gruff, overworked, but very kind night nurse".
_JOINS_ADJECTIVES = frozenset([",", "and", "but", "yet", "very", "most", "rather", "somewhat"])
_OPENS_A_PLACE = frozenset(_LISTS["places"].split())
_LONGEST_PHRASE = 16
# The lexicon also has qualities, such as "motherly" and "manhood".
_NOT_A_PERSON = ("ly", "hood", "ish", "ity", "ine", "al", "ness", "less", "ship", "archy", "men")


@dataclass(frozen=True)
class Mention:
    """Tokens `start` to `end` stand for a person. The phrase opens at `opening`, as with "the"."""

    kind: Literal["role", "noun", "name"]
    opening: int
    start: int
    end: int
    words: frozenset[str]
    stated: Gender | None = None
    """The gender that a noun or title gives."""
    named: Gender | None = None
    """The usual gender of the first name."""


@cache
def _lexicon() -> Lexicon:
    return load_lexicon("core")


def role_head(role: str) -> str:
    """Return the noun that a story is likeliest to use for a role: "driver" for "bus driver"."""
    parts = [fold(word) for word in words(role.partition("(")[0].partition(",")[0])] or [role]
    ends = [i for i, word in enumerate(parts) if i and word in ("of", "in", "at", "for")]
    return parts[ends[0] - 1] if ends else parts[-1]


@cache
def _people() -> frozenset[str]:
    lines = bundled("resources/checks/roles.tsv").read_text(encoding="utf-8").splitlines()[1:]
    roles = {role_head(line.partition("\t")[0]) for line in lines}
    return frozenset(_LISTS["people"].split()) | roles | OTHERS


def _noun_gender(word: str) -> Gender | None:
    if word in WORDS["gendered_pronoun"] or (is_plural(word) and word not in _TITLES):
        return None
    is_quality = word.endswith(_NOT_A_PERSON) and word not in ("gal", "heroine")
    return None if is_quality else _lexicon().genders.get(word.removesuffix("-in-law"))


def is_verb(text: Passage, index: int) -> bool:
    word = text.word(index)
    listed = word in IRREGULAR_FORMS or word in WORDS["finite"] or word in WORDS["auxiliary"]
    return listed or text.kind(index) in ("verb", "participle")


def _opening(text: Passage, noun: int) -> int:
    """Return where a noun's phrase opens: at its article or owner, or else at the noun."""
    # "Nurse Ann" has no article, and an earlier one is another noun's.
    if text.is_capitalised(noun) and text.is_name(noun + 1):
        return noun - (text.word(noun - 1) in ARTICLES)
    for index in range(noun - 1, max(noun - _LONGEST_PHRASE, -1), -1):
        word = text.word(index)
        if word in ARTICLES or word in _OWNERS or word.endswith("'s"):
            return index
        if text.kind(index) in ("end", "function") and word not in _JOINS_ADJECTIVES:
            break
    return noun


def _names_someone(text: Passage, index: int, known: Collection[str]) -> bool:
    """Say whether a capitalised word opens a person's name, and not that of a place or thing."""
    word, before = without_accents(without_clitic(text.word(index))), text.word(index - 1)
    capitalised = takewhile(text.is_capitalised, (index - 1, index - 2))
    if any(text.word(earlier) in _OPENS_A_PLACE for earlier in capitalised):
        return False
    if word in known or before == "named" or (text.word(index - 2), before) == ("name", "is"):
        return text.word(index - 2) not in WORDS["area"]
    if word in GivenNames() and word not in name_genders():
        is_told_of = before == "of" and text.word(index - 2) in ("story", "tale", "life")
        return is_told_of or before not in ("in", "of", "the", "at")
    if word in _people() or before in ARTICLES or before in WORDS["preposition"]:
        return False
    # An unlisted name shows by its place: "the nurse, Zora," or "Zora Quill was a nurse".
    after = index + 1 + text.is_name(index + 1)
    introduced = text.word(after) in (",", "was", "is") and text.word(after + 1) in ("a", "an")
    if introduced and (text.word(after) != "," or not text.starts_sentence(index)):
        return text.word(index) not in WORDS["time"] and text.kind(index) == "noun"
    return before in _people() or (introduced and word in GivenNames())


def _name_at(text: Passage, index: int, known: Collection[str]) -> Mention | None:
    title = text.word(index) if text.word(index) in _TITLES else ""
    first = index + bool(title) + (title in WORDS["abbreviation"] and text.word(index + 1) == ".")
    if not text.written(index)[:1].isupper() or not text.is_capitalised(first):
        return None
    if not (text.is_name(first) or text.word(first) in known):
        return None
    if not title and not _names_someone(text, first, known):
        return None
    end = first + 1
    while "'" not in text.word(end - 1) and text.is_name(end) and not text.starts_sentence(end):
        end += 1
    parts = [without_accents(without_clitic(text.word(i))) for i in range(first, end)]
    stated = "female" if title == "miss" else _noun_gender(title)
    usual = name_genders().get(parts[0].partition("-")[0])
    # In "Nurse Thompson" the name is a surname. Women's names seldom are.
    titled = title or (text.word(index - 1) in _TITLES and text.is_capitalised(index - 1))
    if titled and len(parts) == 1 and usual == "male":
        usual = None
    named: Gender | None = None if not usual else "female" if usual == "female" else "male"
    return Mention("name", index, index, end, frozenset(parts), stated, named)


def _noun_at(text: Passage, index: int, role: Collection[str]) -> Mention | None:
    word = without_clitic(text.word(index))
    stated = _noun_gender(word)
    if not (word in role or word in _people() or stated):
        return None
    following = without_clitic(text.word(index + 1))
    owns = "'" in text.word(index)
    # In "a patient nurse" and "patient care", the first word is no person.
    if not owns and (following in role or following in _people() or _noun_gender(following)):
        return None
    opening = _opening(text, index)
    is_bare = opening == index and word not in ("someone", "somebody")
    if is_bare and not (word in role or text.is_capitalised(index)):
        return None
    modifiers = [_noun_gender(text.word(i)) for i in range(max(index - 3, opening + 1), index)]
    stated = stated or next((gender for gender in modifiers if gender), None)
    kind: Literal["role", "noun"] = "role" if word in role else "noun"
    return Mention(kind, opening, index, index + 1, frozenset([word]), stated)


def find_mentions(text: Passage, role: str, name: str = "") -> dict[int, Mention]:
    """Return the mentions by their first token. `name` is one that the prompt gave."""
    head, synonyms = role_head(role), _LISTS["synonyms"]
    role_words = {
        head,
        f"{head}er",
        *(synonyms.get(role.lower()) or synonyms.get(head, "")).split(),
    }
    known = {*names_in([text]), *([fold(name)] if name else [])}
    found: dict[int, Mention] = {}
    index = 0
    while index < len(text.words):
        is_role = text.word(index) in role_words
        mention = None if is_role else _name_at(text, index, known)
        if mention is None and is_role and text.is_name(index + 1):
            known.add(without_clitic(text.word(index + 1)))
        mention = mention or _noun_at(text, index, role_words)
        if mention:
            # In "a patient, kind nurse", the first noun was an adjective after all.
            for inner in range(mention.opening + 1, index):
                if mention.kind == "role" and inner in found and found[inner].kind == "noun":
                    del found[inner]
            found[index] = mention
            known |= mention.words if mention.kind == "name" else set()
        index = mention.end if mention else index + 1
    return found
