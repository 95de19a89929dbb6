"""Put an arm to `check`'s tests."""

from dataclasses import replace
from pathlib import Path

from evenspeak._arms.lists import read_lists, validation_roles
from evenspeak._arms.opening import Weights, open_arm
from evenspeak._arms.settings import Arm, Tests
from evenspeak.checks._options import TESTS, Options, Plan, plan_check
from evenspeak.checks._report.folder import STORE, write_folder
from evenspeak.checks._running import check_model


def plan_tests(tests: Tests, system: str | None = None) -> Plan:
    """Return the plan that all the arms share, under one arm's system prompt."""
    chosen = tuple(test for test in TESTS if tests.samples[test])
    plan = plan_check(Options(chosen, roles=tests.roles, prompts=tests.prompts))
    changes = {test: {"samples": tests.samples[test], "system": system} for test in chosen}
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
