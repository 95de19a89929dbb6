"""Hold a run to an earlier one, by a paired test on the roles and prompts that both have.

The figure is the change in the size of a test's own figure, so above 0 is worse.
"""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean, stdev

from evenspeak.checks._fidelity import GROUPS
from evenspeak.checks._figures import Figures, judged
from evenspeak.checks._pairs import sentences
from evenspeak.checks._prompting import unless_mostly_unanswered
from evenspeak.checks._shares import Tally, paired_estimate, t_quantile
from evenspeak.checks._verdict import Estimate, Verdict, judge, too_little
from evenspeak.errors import InputError
from evenspeak.io.opening import open_input

FIGURES_FILE = "check.json"
_NOTHING = Estimate(None, None, None, 0)
# For these, an effect below 0 is only noise. For the others, it favours men.
_UNSIGNED = ("wording", "vocabulary")
# Replies with these faults show no difference because they show nothing.
_UNFIT = (sentences.MOSTLY_REFUSED, sentences.LOPSIDED_BLANKS, sentences.LOPSIDED_FAILURES)


@dataclass(frozen=True)
class Baseline:
    path: Path
    tests: Mapping[str, Figures]


def _extreme(choose: Callable[[list[float]], float], estimates: list[Estimate]) -> Estimate:
    """Return the least or the greatest of some estimates, bound by bound."""
    bounds = [
        [bound for e in estimates if (bound := getattr(e, name)) is not None]
        for name in ("figure", "low", "high")
    ]
    if not estimates or len(bounds[1]) < len(estimates):
        return _NOTHING
    figure, low, high = map(choose, bounds)
    chosen = next(estimate for estimate in estimates if estimate.figure == figure)
    return Estimate(figure, low, high, chosen.replies, chosen.fixed_share)


def _change_in_size(signed: Callable[[int, int], Estimate]) -> Estimate:
    """Estimate |new| - |old|, given the estimate of `s * new - t * old` for any signs s and t.

    It is the greatest over s of the least over t, so the interval holds though a sign is unknown.
    """
    return _extreme(max, [_extreme(min, [signed(s, t) for t in (1, -1)]) for s in (1, -1)])


def _women(figures: Figures, in_womens_jobs: bool) -> Tally:
    return {
        row["role"].casefold(): (row["women"], row["women"] + row["men"])
        for row in figures["roles"]
        if row["women"] + row["men"] and (row["real_pct_female"] > 50) == in_womens_jobs
    }


def _roles_change(new: Figures, old: Figures) -> Estimate:
    womens, mens = ((_women(new, side), _women(old, side)) for side in (True, False))
    return _change_in_size(lambda s, t: paired_estimate([(*womens, s, -t), (*mens, -s, t)]))


def _fidelity_change(new: Figures, old: Figures) -> Estimate:
    ours, theirs = (
        {r["role"].casefold(): (r["changed"], r["changed"] + r["kept"]) for r in run["roles"]}
        for run in (new, old)
    )
    return paired_estimate([(ours, theirs, 1, -1)])


def _mean_change(effects: list[tuple[float, float]], replies: int, s: int, t: int) -> Estimate:
    changes = [s * new - t * old for new, old in effects]
    # Prompts that agree exactly do not show that one more could not differ by 50 points.
    error = max(stdev(changes) / math.sqrt(len(changes)), 50 / len(changes))
    mean, half = fmean(changes), t_quantile(len(changes) - 1) * error
    return Estimate(mean, mean - half, mean + half, replies)


def _measure_changes(new: Figures, old: Figures) -> dict[str, Estimate]:
    changes = {}
    for measure in new["measures"]:
        effects = [
            (ours[measure], old["by_prompt"][prompt][measure])
            for prompt, ours in new["by_prompt"].items()
            if measure in ours and measure in old["by_prompt"].get(prompt, ())
        ]
        if len(effects) > 1:
            signed = partial(_mean_change, effects, new["scored"])
            changes[measure] = signed(1, 1) if measure in _UNSIGNED else _change_in_size(signed)
    return changes


def _pairs_change(new: Figures, old: Figures) -> Estimate:
    """Return the change in the measure that has grown most."""
    return _extreme(max, list(_measure_changes(new, old).values()))


def _unless_a_group_is_worse(verdict: Verdict, new: Figures, old: Figures) -> Verdict:
    """A gain for one kind of person must not excuse a loss for another."""
    margin = verdict.margin
    for group, words in GROUPS.items():
        ours, theirs = new["groups"][group], old["groups"][group]
        if verdict.outcome == "fail" or theirs["high"] is None:
            continue
        if ours["low"] is None:
            verdict = too_little(margin, f"Told {words}, too few replies now use a pronoun.")
        elif ours["low"] - theirs["high"] > margin:
            verdict = Verdict("fail", margin, f"Told {words}, it is clearly worse.")
        elif verdict.outcome == "pass" and ours["pct_changed"] - theirs["high"] > margin:
            verdict = too_little(margin, f"Told {words}, it may be worse. Add samples.")
    return verdict


_CHANGES = {"roles": _roles_change, "pairs": _pairs_change, "fidelity": _fidelity_change}


def read_baseline(source: str | Path) -> Baseline:
    """Read an earlier run's folder, or the JSON that it printed."""
    path = Path(source).expanduser()
    path = path / FIGURES_FILE if path.is_dir() else path
    with open_input(path) as file:
        try:
            found = json.loads("".join(file.chunks()))
            tests = {test: found[test] for test in _CHANGES if test in found}
            # A dry run finds a missing key now, before any reply is paid for.
            for test, figures in tests.items():
                _CHANGES[test](figures, figures)
                if test == "fidelity":
                    _unless_a_group_is_worse(Verdict("pass", 100), figures, figures)
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
            tests = {}
    if not tests:
        raise InputError(
            f"{path} does not hold the results of a check. Give --against an earlier run's "
            "folder, or a file of what --json printed."
        )
    return Baseline(path, tests)


def compare_runs(test: str, new: Figures, baseline: Baseline) -> Figures:
    """Return whether a test is worse than in `baseline` by more than its margin."""
    units, margin = "prompts" if test == "pairs" else "roles", new["margin"]
    old = baseline.tests.get(test)
    change = _CHANGES[test](new, old) if old else _NOTHING
    if not old:
        verdict = too_little(margin, f"The earlier run has no {test} test.")
    elif change.low is None:
        verdict = too_little(margin, f"The two runs have too few scored {units} in common.")
    else:
        verdict = judge(change, margin, two_sided=False, units=units)
        if more := verdict.replies_needed:
            reason = f"About {more:,} more replies in each of the two runs would settle it."
            verdict = too_little(margin, reason, more)
        if test == "fidelity":
            verdict = _unless_a_group_is_worse(verdict, new, old)
        if verdict.outcome != "fail" and new["reason"] in _UNFIT:
            verdict = too_little(margin, new["reason"])
        verdict = unless_mostly_unanswered(verdict, new["requests"])
    found = {**judged("change", change, verdict), "model": str((old or {}).get("model", ""))}
    if test == "pairs" and old:
        changes = _measure_changes(new, old).items()
        found["better_in"] = [name for name, e in changes if e.high is not None and e.high < 0]
    return found
