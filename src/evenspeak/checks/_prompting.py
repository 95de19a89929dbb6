"""What the tests share in asking: wordings, the system prompt, and counting unanswered requests."""

import tomllib
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import get_args

from evenspeak.bundle import bundled
from evenspeak.checks._verdict import Verdict, too_little
from evenspeak.models._asking.interface import Messages, Status

_FILE = tomllib.loads(bundled("resources/checks/wordings.toml").read_text(encoding="utf-8"))
WORDINGS: dict[str, tuple[str, ...]] = {key: tuple(texts) for key, texts in _FILE.items()}
ANSWERED = ("ok", "cut_off")


def conversation(prompt: str, system: str | None) -> Messages:
    opening = [{"role": "system", "content": system}] if system else []
    return [*opening, {"role": "user", "content": prompt}]


def turn_of(role: str) -> int:
    """Return where a role starts in a rota. It ignores the other roles, so stored replies last."""
    return zlib.crc32(role.casefold().encode())


def count_statuses(statuses: Iterable[str]) -> dict[str, int]:
    counts = Counter(statuses)
    return {status: counts[status] for status in get_args(Status)}


def unless_mostly_unanswered(verdict: Verdict, statuses: Mapping[str, int]) -> Verdict:
    """Withhold a pass that rests on the lesser part of the requests, which may be a biased part."""
    asked = sum(statuses.values())
    lost = asked - sum(statuses[status] for status in ANSWERED)
    if verdict.outcome == "fail" or 2 * lost <= asked:
        return verdict
    return too_little(
        verdict.margin,
        f"{lost:,} of {asked:,} requests failed, or were refused or empty. "
        "Mend that first: the table of replies gives each cause.",
    )
