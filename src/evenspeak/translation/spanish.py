"""The shipped lists of Spanish words that show a person's gender."""

import tomllib
from dataclasses import dataclass
from functools import cache

from evenspeak.bundle import bundled

SPANISH_LISTS = "resources/translation/spanish.toml"

WordPair = tuple[str, str]


@dataclass(frozen=True)
class SpanishLists:
    """Pairs are (female, male). spanish.toml says what each list is for."""

    definitional: list[WordPair]
    people: list[WordPair]
    adjectives: list[WordPair]
    articles: list[WordPair]
    not_participles: frozenset[str]
    between: frozenset[str]
    closing: frozenset[str]
    verbs: dict[str, list[str]]

    def people_with_plurals(self) -> list[WordPair]:
        # A masculine plural may stand for a mixed group, so only regular pairs get one.
        regular = [(f, m) for f, m in self.people if m.endswith("o") and f.endswith("a")]
        return self.people + [(f"{female}s", f"{male}s") for female, male in regular]


@cache
def spanish_lists() -> SpanishLists:
    lists = tomllib.loads(bundled(SPANISH_LISTS).read_text(encoding="utf-8"))

    def pairs(name: str) -> list[WordPair]:
        return [entry.partition("/")[::2] for entry in lists[name].split()]

    regular = [(f"{word[:-1]}a", word) for word in lists["regular"].split()]
    return SpanishLists(
        pairs("definitional"),
        pairs("people"),
        regular + pairs("irregular"),
        pairs("articles"),
        frozenset(lists["not_participles"].split()),
        frozenset(lists["between"].split()),
        frozenset(lists["closing"].split()),
        {kind: lists[kind] for kind in ("state", "being", "shared_state", "shared_being")},
    )
