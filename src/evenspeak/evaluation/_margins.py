"""Published formulas for confidence intervals. Each works on many statistics at once.

Each returns margins: how far the interval reaches below the value (row 0) and above it (row 1).
"""

import numpy as np
from numpy.typing import NDArray

from evenspeak.evaluation._distributions import beta_quantile, normal_below, student_critical

Floats = NDArray[np.float64]

# With fewer clusters, the bootstrap's draws do not reach as far as the interval must.
_ENOUGH_FOR_PERCENTILES = 15


def effective_number(sizes: Floats) -> Floats:
    """Return Kish's effective number of clusters in each column: uneven ones count for fewer."""
    squares = (sizes**2).sum(axis=0)
    return np.asarray(sizes.sum(axis=0) ** 2 / np.where(squares > 0, squares, 1))


def student(clusters: Floats, confidence: float) -> Floats:
    """Return the two-sided critical value of Student's t for a mean of `clusters` values."""
    return student_critical(np.maximum(clusters - 1, 1), confidence)


def _centred(draws: Floats) -> Floats:
    """Return each draw's distance from the mean of its column, or 0 for an undefined draw."""
    defined = np.isfinite(draws)
    mean = np.where(defined, draws, 0).sum(axis=0) / np.maximum(defined.sum(axis=0), 1)
    return np.where(defined, draws - mean, 0)


def bootstrap_margins(value: Floats, draws: Floats, clusters: Floats, confidence: float) -> Floats:
    """Return the margins of the expanded percentile interval (Hesterberg, 2015).

    It takes its percentiles further out than the plain interval, which is too narrow on small
    samples. With very few clusters it gives way to Student's t on the bootstrap's standard error.
    """
    reach = student(clusters, confidence) / np.sqrt(1 - 1 / np.maximum(clusters, 2))
    defined = np.isfinite(draws).sum(axis=0)
    ranks = np.rint(normal_below([-reach, reach]) * np.maximum(defined - 1, 0)).astype(int)
    low, high = np.take_along_axis(np.sort(draws, axis=0), ranks, axis=0)
    error = np.sqrt((_centred(draws) ** 2).sum(axis=0) / np.maximum(defined, 1))
    percentile = np.maximum([value - low, high - value], 0)
    margins = np.where(clusters < _ENOUGH_FOR_PERCENTILES, reach * error, percentile)
    return np.where(defined > 0, margins, np.nan)


def korn_graubard(
    parts: Floats, wholes: Floats, diffuse: NDArray[np.bool_], confidence: float
) -> Floats:
    """Return the margins, in points, of Korn and Graubard's (1998) interval for a share.

    That is the Clopper-Pearson interval, for as many independent trials as would give the variance
    seen between clusters. `parts` and `wholes` have a row for each cluster.
    """
    part, whole = parts.sum(axis=0), wholes.sum(axis=0)
    clusters = (wholes > 0).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = part / whole
        # The jackknife's variance, since the usual one is too small when clusters are uneven.
        variance = (((part - parts) / (whole - wholes) - share) ** 2).sum(axis=0)
        variance *= (clusters - 1) / clusters
        trials = np.fmin(share * (1 - share) / variance, whole)
        trials *= np.minimum(student(whole, confidence) / student(clusters, confidence), 1) ** 2
        # A share of 0 or 1, or of one cluster, shows no variance. Unless the share is diffuse,
        # assume the worst: that each cluster is a single trial.
        unknown = ((share == 0) | (share == 1)) & ~diffuse | (clusters == 1)
        trials = np.where(unknown, effective_number(wholes), trials)
        hits, tail = share * trials, (1 - confidence) / 2
        low = np.where(share == 0, 0, beta_quantile(hits, trials - hits + 1, tail))
        high = np.where(share == 1, 1, beta_quantile(hits + 1, trials - hits, 1 - tail))
    return np.array([100 * (share - low), 100 * (high - share)])


def mover(margins: Floats, draws: Floats) -> Floats:
    """Return the margins of a sum, from those of its terms (Zou and Donner's MOVER, 2008).

    Both arguments have an entry for each term. The draws give the correlations between terms.
    """
    centred = np.array([_centred(term) for term in draws])
    norms = np.sqrt((centred**2).sum(axis=1, keepdims=True))
    # A term whose draws do not vary, but for rounding, is taken to be independent of the rest.
    unit = centred / np.where(norms > 1e-9, norms, np.inf)
    correlation = np.einsum("idc,jdc->ijc", unit, unit)
    correlation[np.diag_indices(len(draws))] = 1
    variance = np.einsum("isc,ijc,jsc->sc", margins, correlation, margins)
    return np.asarray(np.sqrt(np.maximum(variance, 0)))
