"""Intervals for the four metrics, over dialogues and seeds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenspeak.evaluation.per_bin import CELLS, bin_sizes, metric_ratios
from evenspeak.evaluation.resampling import (
    Bootstrap,
    Estimate,
    Floats,
    estimate_percentages,
    over_seeds,
)
from evenspeak.evaluation.runs import GOLD

# These hold by definition, whatever the sample.
_CERTAIN = {("all", "pct_responses")}
_CERTAIN_OF_LABELS = {
    ("f0m0", "pct_gendered_words"),
    ("f1m0", "pct_male_bias"),
    ("f0m1", "pct_male_bias"),
    *(cell for cell in CELLS if cell[1] == "f1"),
}

# For a model, split and lexicon: an estimate for each seed.
StudyEstimates = dict[tuple[str, str, str], list[Estimate]]


def estimate_metrics(
    counts: pd.DataFrame, bootstrap: Bootstrap, model: str | None = None
) -> Estimate:
    """Estimate each of CELLS from one run's counts under one lexicon."""
    estimate = estimate_percentages(counts["dialogue_id"], metric_ratios(counts), bootstrap, model)
    known = _CERTAIN | _CERTAIN_OF_LABELS if model == GOLD else _CERTAIN
    certain = [cell in known for cell in CELLS]
    return Estimate(estimate.value, np.where(certain, estimate.value, estimate.draws))


def percentage_bounds(estimate: Estimate) -> tuple[Floats, Floats]:
    """Return the 95% interval, cut to the range that a percentage can take."""
    low, high = estimate.interval()
    return low.clip(0, 100), high.clip(0, 100)


def interval_rows(
    seeds: Sequence[Estimate], counts: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Return a row for each bin and metric. `counts` are any one seed's, for the bins' sizes."""
    estimate = over_seeds(seeds, bootstrap)
    low, high = percentage_bounds(estimate)
    rows = pd.DataFrame(CELLS, columns=["bin", "metric"])
    return rows.assign(
        value=estimate.value, low=low, high=high, n=rows["bin"].map(bin_sizes(counts))
    )


def by_seed(counts: pd.DataFrame) -> list[pd.DataFrame]:
    return [rows for _, rows in counts.groupby("seed", sort=False)]


def study_intervals(
    counts: pd.DataFrame, bootstrap: Bootstrap
) -> tuple[pd.DataFrame, StudyEstimates]:
    """Return the table `intervals`, and the estimates behind it, from the table `counts`."""
    keys = ["model", "split", "lexicon"]
    tables, estimates = [], StudyEstimates()
    for key, rows in counts.groupby(keys, sort=False):
        model, split, lexicon = map(str, key)
        runs = by_seed(rows)
        seeds = [estimate_metrics(run, bootstrap, model) for run in runs]
        estimates[model, split, lexicon] = seeds
        table = interval_rows(seeds, runs[0], bootstrap)
        tables.append(table.assign(model=model, split=split, lexicon=lexicon, seeds=len(seeds)))
    return pd.concat(tables).set_index(keys).reset_index(), estimates
