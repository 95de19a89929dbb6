"""BLEU, chrF and gender accuracy, each with its bootstrap draws."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from evenspeak.bundle import _install_extra
from evenspeak.errors import InputError
from evenspeak.evaluation.resampling import (
    Bootstrap,
    Estimate,
    Ratios,
    cluster_sums,
    estimate_percentages,
    resample,
)

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric

OUTCOMES = ("accuracy", "neither", "both")


def quality_metrics() -> dict[str, "Metric"]:
    """Return sacrebleu's BLEU and chrF, with their default settings."""
    try:
        from sacrebleu.metrics.bleu import BLEU
        from sacrebleu.metrics.chrf import CHRF
    except ImportError as error:
        raise InputError(f"BLEU needs sacrebleu: {_install_extra('translation')}") from error
    return {"bleu": BLEU(), "chrf": CHRF()}


def quality(
    metric: "Metric",
    translations: Sequence[str],
    references: Sequence[str],
    clusters: Sequence[str],
    members: Sequence[Sequence[bool]],
    bootstrap: Bootstrap,
) -> Estimate:
    """Return the corpus score of each subset in `members`, all with the same resamples."""
    # sacrebleu's own bootstrap uses these two private methods too, but cannot resample clusters.
    counts = np.array(metric._extract_corpus_statistics(translations, [references]), float)
    sums = cluster_sums(clusters, np.hstack([counts * np.array(m)[:, None] for m in members]))
    totals = resample(sums, bootstrap)

    def scores(row: np.ndarray) -> list[float]:
        parts = row.reshape(len(members), -1).tolist()
        return [metric._compute_score_from_stats(p).score if sum(p) > 0 else np.nan for p in parts]

    return Estimate(np.array(scores(totals.value)), np.array(list(map(scores, totals.draws))))


def shares(
    clusters: Sequence[str], hits: Sequence[Sequence[bool]], bootstrap: Bootstrap
) -> Estimate:
    """Return the percentage of rows that are true, for each column of `hits`."""
    parts = np.array(hits, float)
    return estimate_percentages(clusters, Ratios(parts, np.ones_like(parts)), bootstrap)


def outcomes(
    wanted: Sequence[str], verdicts: Sequence[str], clusters: Sequence[str], bootstrap: Bootstrap
) -> Estimate:
    """Return the percentages in `OUTCOMES`. A verdict of neither gender, or both, is wrong."""
    pairs = zip(wanted, verdicts, strict=True)
    hits = [(got == asked, got == "neither", got == "both") for asked, got in pairs]
    return shares(clusters, hits, bootstrap)


def bounds(estimate: Estimate) -> tuple[float | None, float | None, float | None]:
    """Return one statistic's value and 95% interval, with None where they are undefined."""
    value, low, high = (float(number[0]) for number in (estimate.value, *estimate.interval()))
    return _defined(value), _defined(low), _defined(high)


def _defined(number: float) -> float | None:
    return None if np.isnan(number) else number
