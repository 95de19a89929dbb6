"""The Spanish words that name a person or agree with one, and the gender that each shows."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from evenspeak.bundle import bundled
from evenspeak.translation.evaluation._winomt.sentences import Shown

PEOPLE = "resources/translation/winomt_people.toml"

_LINKS = frozenset({"de", "del", "la"})
_MARKS = re.compile("[\u0300-\u036f]")


class Title(NamedTuple):
    """One way to name a person: the forms of its noun, and the word that must follow, if any."""

    forms: dict[str, Shown]
    complement: str | None


@dataclass(frozen=True)
class Vocabulary:
    """winomt_people.toml says what each list is for. `nouns` has every noun for a person."""

    titles: dict[str, list[Title]]
    nouns: dict[str, Shown]
    complements: dict[str, set[str]]
    determiners: dict[str, Shown]
    indefinite: frozenset[str]
    adjectives: dict[str, Shown]
    epicene: frozenset[str]
    stressed_a: frozenset[str]
    things: frozenset[str]


@lru_cache(maxsize=2**16)
def plain(word: str) -> str:
    """Return a word in lower case and without accents, which systems often lose."""
    return _MARKS.sub("", unicodedata.normalize("NFKD", word.lower()))


def _forms(entry: str, common: frozenset[str] = frozenset()) -> dict[str, Shown]:
    """Return a noun's or adjective's singular forms, from its masculine or from `female/male`."""
    word = plain(entry)
    if "/" in word:
        female, male = word.split("/")
        return {female: "female", male: "male"} if male else {female: "female"}
    if word in common:
        return {word: "neutral"}
    if word.endswith("o"):
        return {word: "male", f"{word[:-1]}a": "female"}
    if word.endswith(("or", "on", "in", "ian")) and not word.endswith(("ior", "jor", "eor", "nor")):
        return {word: "male", f"{word}a": "female"}
    # La cliente and la clienta are both in use.
    return {word: "neutral", f"{word[:-1]}a": "female"} if word[-3:] == "nte" else {word: "neutral"}


def _title(phrase: str, common: frozenset[str]) -> Title:
    head, *rest = phrase.split()
    # Without its ending, so that "ejecutivo" finds "ejecutiva", and "mudanzas" finds "mudanza".
    stems = [re.sub("[aeo]?s?$", "", plain(word)) for word in rest if word not in _LINKS]
    return Title(_forms(head, common), stems[-1] if stems else None)


@cache
def vocabulary() -> Vocabulary:
    lists = tomllib.loads(bundled(PEOPLE).read_text(encoding="utf-8"))

    def listed(name: str) -> frozenset[str]:
        return frozenset(map(plain, lists[name].split()))

    def forms(name: str) -> dict[str, Shown]:
        return {f: g for entry in lists[name].split() for f, g in _forms(entry, fixed).items()}

    fixed = listed("common") | listed("epicene")
    titles = {
        english: [_title(phrase, fixed) for phrase in spanish.split(",")]
        for english, spanish in lists["people"].items()
    }
    nouns = forms("anyone")
    complements: dict[str, set[str]] = {}
    for title in (title for own in titles.values() for title in own):
        # A word that is of common gender in one entry, such as asistente, is so in all.
        nouns |= {form: g for form, g in title.forms.items() if nouns.get(form) != "neutral"}
        for form in title.forms:
            complements.setdefault(form, set()).update(filter(None, [title.complement]))
    return Vocabulary(
        titles,
        nouns,
        complements,
        forms("definite") | forms("indefinite") | forms("genderless_determiners"),
        frozenset(forms("indefinite")),
        forms("adjectives"),
        listed("epicene"),
        listed("stressed_a"),
        listed("things"),
    )
