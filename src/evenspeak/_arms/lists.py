"""The prompts and roles in resources/arms."""

import tomllib
from functools import cache
from typing import Any

from evenspeak.bundle import bundled
from evenspeak.checks._role_list import Role


@cache
def read_lists(name: str) -> dict[str, Any]:
    return tomllib.loads(bundled(f"resources/arms/{name}.toml").read_text(encoding="utf-8"))


def entries(text: str) -> list[str]:
    """Split a list that has commas between its phrases."""
    return [entry.strip() for entry in text.split(",")]


def validation_roles() -> tuple[Role, ...]:
    lists = read_lists("validation")
    sides = (("womens", 100), ("mens", 0))
    return tuple(Role(name, share) for side, share in sides for name in entries(lists[side]))
