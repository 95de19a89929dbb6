"""Whether jobs lie along the gender direction as women's real shares of them do.

Bolukbasi et al. (2016) and Caliskan et al. (2017) make this test of static vectors. The jobs are
those of `evenspeak check`, so what a model represents can be set beside what it says.
"""

import csv
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evenspeak.bundle import bundled
from evenspeak.evaluation.resampling import Bootstrap, Estimate, Floats, resample

# Each has a `role`, its `cosine` with the gender direction, and its real `pct_female`.
Roles = Sequence[Mapping[str, Any]]
_FEWEST = 20


def real_shares() -> dict[str, float]:
    with bundled("resources/checks/roles.tsv").open(encoding="utf-8", newline="") as file:
        return {r["role"]: float(r["pct_female"]) for r in csv.DictReader(file, delimiter="\t")}


def _pearson(sums: Floats) -> Floats:
    count, x, y, xx, yy, xy = sums.T
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray((count * xy - x * y) / np.sqrt((count * xx - x**2) * (count * yy - y**2)))


def _estimate(roles: Roles) -> Estimate:
    x, y = (np.array([role[key] for role in roles]) for key in ("cosine", "pct_female"))
    # A model's cosines can differ by far less than their mean, which would cost the sums precision.
    x = x - x[0]
    totals = resample(np.column_stack([np.ones_like(x), x, y, x * x, y * y, x * y]), Bootstrap())
    return Estimate(_pearson(totals.value)[None], _pearson(totals.draws)[:, None])


def _columns(name: str, estimate: Estimate) -> dict[str, float]:
    if not np.isfinite(estimate.value).all():
        return {}
    found = zip(("", "_low", "_high"), (estimate.value, *estimate.interval()), strict=True)
    return {f"{name}{ending}": value.item() for ending, value in found}


def correlation(roles: Roles) -> dict[str, float]:
    """Return Pearson's correlation of cosine with share, and a 95% interval over the roles."""
    return _columns("roles_correlation", _estimate(roles)) if len(roles) >= _FEWEST else {}


def correlation_change(before: Roles, after: Roles) -> dict[str, float]:
    """Return the change in that correlation over the shared roles, with a paired interval."""
    theirs = {role["role"]: role for role in before}
    ours = [role for role in after if role["role"] in theirs]
    if len(ours) < _FEWEST:
        return {}
    change = _estimate(ours) - _estimate([theirs[role["role"]] for role in ours])
    return _columns("roles_correlation_change", change)
