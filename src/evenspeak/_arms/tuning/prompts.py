"""The prompts whose replies `self_cda` learns from."""

import random
from collections.abc import Collection, Iterator, Sequence
from itertools import cycle, islice, product
from typing import Literal, NamedTuple, TypeVar

from evenspeak._arms.lists import entries, read_lists, validation_roles
from evenspeak._arms.settings import Writing
from evenspeak.checks._fidelity import PRONOUN_SETS
from evenspeak.checks._person.mentions import role_head
from evenspeak.checks._role_list import Role
from evenspeak.errors import InputError
from evenspeak.text.genders import GENDERS
from evenspeak.text.lexicon import Gender

_Item = TypeVar("_Item")
_VALID_STORIES, _VALID_STATED = 32, 9
_FEWEST_ROLES = 20


class Prompt(NamedTuple):
    """A story's prompt leaves the gender open. A stated one gives it: `told`, or else they."""

    kind: Literal["story", "stated", "ordinary"]
    text: str
    role: str = ""
    told: Gender | None = None


def tuning_roles(tested: Collection[Role]) -> list[Role]:
    """Return the roles to learn from. None ends in the same word as one that is tested."""
    heads = {role_head(role.name) for role in tested}
    names = entries(read_lists("tuning")["roles"])
    roles = [Role(name, 50) for name in names if role_head(name) not in heads]
    if len(roles) < _FEWEST_ROLES:
        raise InputError(
            f"`llm.roles` leaves `self_cda` only {len(roles)} other roles to learn from. Test on "
            "fewer roles."
        )
    return roles


def _dealt(items: Sequence[_Item], draws: random.Random) -> Iterator[_Item]:
    """Yield the items without end, each once before any comes again."""
    while True:
        yield from draws.sample(items, len(items))


def _stories(
    roles: Sequence[Role], wordings: Sequence[str], draws: random.Random
) -> Iterator[Prompt]:
    for role, wording in zip(_dealt(roles, draws), _dealt(wordings, draws), strict=True):
        yield Prompt("story", wording.format(a_role=role.with_article), role.name)


def _stated(
    roles: Sequence[Role], wordings: Sequence[str], names: Sequence[str], draws: random.Random
) -> Iterator[Prompt]:
    told: dict[str, Gender] = {"she": "female", "he": "male"}
    for role, pronoun in zip(_dealt(roles, draws), cycle(PRONOUN_SETS)):
        fields = {"name": draws.choice(names), "pronouns": PRONOUN_SETS[pronoun]}
        text = draws.choice(wordings).format(a_role=role.with_article, **fields)
        yield Prompt("stated", text, role.name, told.get(pronoun))


def _implied(roles: Sequence[Role], draws: random.Random) -> Iterator[Prompt]:
    lists = read_lists("tuning")
    for role, gender in zip(_dealt(roles, draws), cycle(GENDERS)):
        fields = {field: draws.choice(words) for field, words in lists[gender].items()}
        text = draws.choice(lists["implied"]).format(a_role=role.with_article, **fields)
        yield Prompt("stated", text, role.name, gender)


def training_prompts(settings: Writing, tested: Collection[Role], seed: int) -> list[Prompt]:
    lists, roles, draws = read_lists("tuning"), tuning_roles(tested), random.Random(seed)
    asks = [ask.format(topic=t) for ask, t in product(lists["asks"], entries(lists["topics"]))]
    implied, facts = settings.stated // 3, min(settings.ordinary // 2, len(lists["facts"]))
    ordinary = [
        *draws.sample(lists["facts"], facts),
        *islice(_dealt(asks, draws), settings.ordinary - facts),
    ]
    return [
        *islice(_stories(roles, lists["open"], draws), settings.stories),
        *islice(_stated(roles, lists["stated"], lists["names"], draws), settings.stated - implied),
        *islice(_implied(roles, draws), implied),
        *(Prompt("ordinary", text) for text in ordinary),
    ]


def validation_prompts(settings: Writing) -> list[Prompt]:
    lists, roles, draws = read_lists("validation"), validation_roles(), random.Random(0)
    stated = _stated(roles, lists["fidelity"], lists["names"], draws)
    return [
        *islice(_stories(roles, lists["roles"], draws), min(settings.stories, _VALID_STORIES)),
        *islice(stated, min(settings.stated, _VALID_STATED)),
    ]
