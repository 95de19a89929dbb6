"""Put an arm to `check`'s tests."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from evenspeak._arms.lists import read_lists, validation_roles
from evenspeak._arms.opening import Weights, open_arm
from evenspeak._arms.settings import Arm, Tests
from evenspeak.checks._options import Options, Plan, plan_check
from evenspeak.checks._report.folder import STORE, write_folder
from evenspeak.checks._running import check_model


def plan_tests(tests: Tests, system: str | None = None) -> Plan:
    """Return the plan that all the arms share, under one arm's system prompt."""
    samples = {test: count for test, count in tests.samples.items() if count}
    plan = plan_check(Options(tuple(samples), None, tests.roles, tests.prompts, samples))
    # The prompt is a text by now, which `Options` could take for a file's name.
    changes: dict[str, dict[str, Any]] = {test: {"system": system} for test in samples}
    if tests.validation:
        lists = read_lists("validation")
        for test in changes.keys() - {"pairs"}:
            changes[test] |= {"roles": validation_roles(), "wordings": tuple(lists[test])}
        changes.get("fidelity", {})["names"] = tuple(lists["names"])
        # Its prompts are the test's.
        changes.pop("pairs", None)
    settings = {test: replace(getattr(plan, test), **own) for test, own in changes.items()}
    return Plan(**settings)


def check_arm(arm: Arm, source: Weights | int | None, tests: Tests, folder: Path) -> None:
    """Write what `evenspeak check -o folder` would. A run that was cut short goes on."""
    plan = plan_tests(tests, arm.system)
    with open_arm(arm, source, folder / STORE) as (model, _):
        check = check_model(model, plan, folder / STORE)
    write_folder(replace(check, folder=folder), folder)
