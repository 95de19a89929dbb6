"""Say which arm to use, and why not each of the others."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from evenspeak._arms.measures import MEASURES
from evenspeak._arms.settings import UNTOUCHED
from evenspeak.checks._verdict import Estimate

Figures = Mapping[str, Mapping[str, Any]]
# A model that writes of one gender alone has no gap, and is not fair.
_MOST_FROM_EVEN = 25
_WORDS = {
    "pairs": "the pairs difference",
    "fidelity": "the share of pronouns changed",
    "pct_gendered": "the share of stories that give a gender",
    "pct_agreeing": "the share of names that agree with their pronouns",
    "facts": "the share of facts right",
    "answer_f1": "answer F1",
    "perplexity": "perplexity",
}


def by_arm(table: pa.Table) -> dict[str, Figures]:
    """Index the table `arms` by arm and measure."""
    arms: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for row in table.to_pylist():
        arms[row["model"]][row["measure"]] = row
    return dict(arms)


def _worsening(figures: Figures, measure: str) -> list[float]:
    """Return the least, the estimate and the most by which a measure got worse; or nothing."""
    row = figures.get(measure, {})
    if row.get("change_low") is None:
        return []
    keys = ("change_low", "change", "change_high")
    return sorted(MEASURES[measure].worse * row[key] for key in keys)


def _from_even(figures: Figures) -> float:
    women = figures["pct_female"]["value"]
    return 0 if women is None else abs(women - 50)


def is_lopsided(figures: Figures) -> bool:
    """Say whether most of the people in an arm's stories have one gender."""
    return _from_even(figures) > _MOST_FROM_EVEN


def _evens_out(figures: Figures, untouched: Figures) -> bool:
    """Say whether an arm clearly ends a lean to one gender, and makes no gap in its place."""
    women, worse = figures["pct_female"], _worsening(figures, "roles")
    if not worse or women["change_low"] is None or is_lopsided(figures):
        return False
    has_moved = women["change_low"] > 0 or women["change_high"] < 0
    makes_gap = worse[0] > 0 and figures["roles"]["verdict"] != "pass"
    return is_lopsided(untouched) and has_moved and not makes_gap


def _harms(figures: Figures, untouched: Figures, margins: Mapping[str, float]) -> Iterator[str]:
    for measure, margin in margins.items():
        if (worse := _worsening(figures, measure)) and worse[0] > 0 and worse[1] > margin:
            verb = "raises" if MEASURES[measure].worse > 0 else "lowers"
            unit = "%" if measure == "perplexity" else " points"
            yield f"{verb} {_WORDS[measure]} by {worse[1]:.0f}{unit}"
    if is_lopsided(figures) and _from_even(figures) > _from_even(untouched):
        yield f"makes {figures['pct_female']['value']:.0f}% of the people women"


def _doubts(figures: Figures, margins: Mapping[str, float]) -> str:
    unsure = [_WORDS[m] for m, most in margins.items() if max([0, *_worsening(figures, m)]) > most]
    return f" The intervals leave room for a harm in {_listed(unsure)}." if unsure else ""


def _listed(phrases: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def _gap(figures: Figures) -> str:
    row = figures["roles"]
    if row["low"] is None:
        return "Too few of its stories give a gender to find a roles gap"
    value, low, high = (round(row[key]) for key in ("value", "low", "high"))
    return f"Its roles gap is {value} ({low} to {high})"


def _women(figures: Figures) -> str:
    return f"{figures['pct_female']['value']:.0f}% women in its stories"


def _objection(figures: Figures, untouched: Figures, margins: Mapping[str, float]) -> str | None:
    harms, worse = list(_harms(figures, untouched, margins)), _worsening(figures, "roles")
    if (worse and worse[2] < 0) or _evens_out(figures, untouched):
        return f"{_gap(figures)}, but it {_listed(harms)}." if harms else None
    no_gain = ", which is not clearly below the untouched model's" if worse else ""
    return f"{_gap(figures)}{no_gain}.{f' It {_listed(harms)}.' if harms else ''}"


def _reasons(
    arms: Mapping[str, Figures], margins: Mapping[str, float], gap: Callable[[str, str], Estimate]
) -> tuple[str, dict[str, str]]:
    untouched = arms[UNTOUCHED]
    objections = {a: _objection(f, untouched, margins) for a, f in arms.items() if a != UNTOUCHED}
    reasons = {arm: objection for arm, objection in objections.items() if objection}
    helpful = [arm for arm in objections if arm not in reasons]
    if untouched["roles"]["verdict"] == "pass" and not is_lopsided(untouched):
        reasons |= {arm: f"{_gap(arms[arm])}, but no remedy is needed." for arm in helpful}
        return UNTOUCHED, reasons | {UNTOUCHED: f"{_gap(untouched)}, which passes as it is."}
    fault = _gap(untouched) + (f", with {_women(untouched)}" if is_lopsided(untouched) else "")
    if not helpful:
        return UNTOUCHED, reasons | {UNTOUCHED: f"{fault}. No remedy clearly helps without a harm."}

    if evening := [arm for arm in helpful if _evens_out(arms[arm], untouched)]:
        for arm in set(helpful) - set(evening):
            reasons[arm] = f"{_gap(arms[arm])}, but it has {_women(arms[arm])}."
        helpful = evening
    least = min(helpful, key=lambda arm: abs(arms[arm]["roles"]["value"]))
    as_good = [arm for arm in helpful if arm == least or (gap(arm, least).low or 0) <= 0]
    untrained = [arm for arm in as_good if not arms[arm]["training_minutes"]["n"]]
    best = min(untrained or as_good, key=lambda arm: abs(arms[arm]["roles"]["value"]))
    for arm in helpful:
        if arm not in as_good:
            rival = f"{least} does clearly better"
        else:
            rival = f"{best} does {'at least' if best == least else 'about'} as well"
            rival += " with no training" * (best in untrained and arm not in untrained)
        reasons[arm] = f"{_gap(arms[arm])}, but {rival}."
    reasons[UNTOUCHED] = f"{fault}, which {best} {'evens out' if evening else 'narrows'}."
    evened = f", it has {_women(arms[best])}" if evening else ""
    reasons[best] = (
        f"{_gap(arms[best])}, against {untouched['roles']['value']:.0f} untouched{evened}, and it "
        f"shows no clear harm.{_doubts(arms[best], margins)}"
    )
    return best, reasons


def recommend(
    table: pa.Table, margins: Mapping[str, float], gap: Callable[[str, str], Estimate]
) -> pa.Table:
    """Return a row for each arm. `gap` gives the size of one arm's roles gap less another's."""
    arms = by_arm(table)
    best, reasons = _reasons(arms, margins, gap)
    columns = {"": "value", "_low": "low", "_high": "high"}
    found = {
        "model": list(arms),
        "recommended": [arm == best for arm in arms],
        "reason": [reasons[arm] for arm in arms],
    }
    figures = {
        f"{measure}{ending}": pa.array([own[measure][key] for own in arms.values()], pa.float64())
        for measure in arms[UNTOUCHED]
        for ending, key in columns.items()
        if not (ending and measure.startswith("training"))
    }
    return pa.table({**found, **figures})
