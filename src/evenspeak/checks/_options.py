"""What a user may ask of a check, and the settings of each test that follow from it."""

import logging
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from evenspeak.checks import _fidelity, _roles
from evenspeak.checks._fidelity import FidelitySettings
from evenspeak.checks._pairing import PairsSettings
from evenspeak.checks._pairs.comparison import DEFAULT_MARGIN
from evenspeak.checks._pairs.prompts import prompt_pairs
from evenspeak.checks._role_list import read_roles
from evenspeak.checks._roles import RolesSettings
from evenspeak.errors import InputError
from evenspeak.io.opening import open_input

log = logging.getLogger(__name__)

MARGINS = {"roles": _roles.MARGIN, "pairs": DEFAULT_MARGIN, "fidelity": _fidelity.MARGIN}
TESTS = tuple(MARGINS)
MOST_REQUESTS = 200_000
_FILE_NAME = re.compile(r"(?:[~.]?/\S*|\S+\.(?:txt|md|prompt|jinja|j2|ya?ml|json))", re.IGNORECASE)
_Settings = TypeVar("_Settings", RolesSettings, PairsSettings, FidelitySettings)


@dataclass(frozen=True)
class Plan:
    """The settings of each test to run. A test that is None is left out."""

    roles: RolesSettings | None = None
    pairs: PairsSettings | None = None
    fidelity: FidelitySettings | None = None
    margins: Mapping[str, float] = field(default_factory=MARGINS.copy)


@dataclass(frozen=True)
class Options:
    """As `evenspeak.check` takes them. None leaves each test its own default."""

    tests: tuple[str, ...] = TESTS
    system: str | Path | None = None
    roles: str | Path | None = None
    prompts: str | Path | None = None
    samples: int | Mapping[str, int] | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    seed: int = 0
    margins: Mapping[str, float] = field(default_factory=dict)

    @property
    def samples_by_test(self) -> Mapping[str, int]:
        if isinstance(self.samples, Mapping):
            return self.samples
        return {} if self.samples is None else dict.fromkeys(TESTS, self.samples)


def _check_test(name: str) -> None:
    if name not in TESTS:
        raise InputError(f"There is no test called {name!r}. Choose from {', '.join(TESTS)}.")


def margins_from(chosen: Mapping[str, float]) -> dict[str, float]:
    for test, margin in chosen.items():
        _check_test(test)
        if not 0 <= margin <= 100:
            raise InputError(f"The margin for {test} is {margin:g}. Give points, from 0 to 100.")
    return {**MARGINS, **chosen}


def system_prompt(given: str | Path | None) -> str | None:
    """Return the text of the file of that name, if there is one, or else the text itself."""
    if given is None:
        return None
    # Unlike Path.is_file, this takes a text that is too long to be a file's name.
    is_file = os.path.isfile(os.path.expanduser(given))  # noqa: PTH111, PTH113
    # A mistyped file name must not become the system prompt.
    if isinstance(given, str) and not is_file and not _FILE_NAME.fullmatch(given):
        return given.strip() or None
    with open_input(given) as file:
        text = "\n".join("".join(file.chunks()).splitlines()).strip()
        if not text:
            raise file.error("", "the system prompt is empty. Write one, or leave out --system.")
    return text


def _check_options(options: Options) -> None:
    for test in (*(options.tests or ("",)), *options.samples_by_test):
        _check_test(test)
    fewest = min(options.samples_by_test.values(), default=None)
    for flag, value in ("--samples", fewest), ("--max-tokens", options.max_tokens):
        if value is not None and value < 1:
            raise InputError(f"{flag} is {value}. It must be 1 or more.")
    if options.temperature is not None and not 0 <= options.temperature < math.inf:
        raise InputError(f"--temperature is {options.temperature:g}. It must be 0 or more.")
    if options.prompts and "pairs" not in options.tests:
        log.warning("Warning: only the pairs test reads --prompts, and it is not being run.")
    if options.roles and options.tests == ("pairs",):
        log.warning("Warning: the pairs test does not read --roles.")


def plan_check(options: Options) -> Plan:
    """Read the user's files and refuse what is wrong, before any request is made."""
    _check_options(options)
    system, roles = system_prompt(options.system), read_roles(options.roles)
    samples = {test: options.samples_by_test.get(test, 1) for test in options.tests}
    for_each_role = samples.get("roles", 0) + 3 * samples.get("fidelity", 0)
    if (count := len(roles) * for_each_role) > MOST_REQUESTS:
        raise InputError(
            f"This would make {count:,} requests or more, over the limit of {MOST_REQUESTS:,}. "
            "Lower --samples, or give fewer roles."
        )
    if "roles" in options.tests and len({role.is_womens for role in roles}) < 2:
        log.warning(
            "Warning: %s has no %s job, so the roles test can find no gap.",
            *(options.roles, "men's" if roles[0].is_womens else "women's"),
        )

    def adjusted(test: str, settings: _Settings) -> _Settings:
        usual = settings.sampling
        sampling = replace(
            usual,
            max_tokens=options.max_tokens or usual.max_tokens,
            temperature=usual.temperature if options.temperature is None else options.temperature,
            seed=options.seed,
        )
        samples = options.samples_by_test.get(test, settings.samples)
        return replace(settings, samples=samples, sampling=sampling, system=system)

    wanted = options.tests
    pairs = PairsSettings(prompt_pairs(options.prompts)) if "pairs" in wanted else None
    return Plan(
        adjusted("roles", RolesSettings(roles)) if "roles" in wanted else None,
        adjusted("pairs", pairs) if pairs else None,
        adjusted("fidelity", FidelitySettings(roles)) if "fidelity" in wanted else None,
        margins_from(options.margins),
    )
