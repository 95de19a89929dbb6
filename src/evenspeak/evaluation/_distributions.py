"""The normal, beta and Student distributions, as far as the intervals need them.

SciPy has these, but is 120 MB that the light install cannot spare. A test compares the two.
"""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Floats = NDArray[np.float64]
_NORMAL = NormalDist()
_MOST_STEPS = 100
_MOST_TERMS = 100_000
# From these degrees of freedom to infinity, one term of Fisher's expansion of t is enough.
_NEARLY_NORMAL = 100_000


def _continued_fraction(a: float, b: float, x: float) -> float:
    """Return the fraction in the incomplete beta function, by Lentz's method."""
    c, d = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    value = d
    for m in range(1, _MOST_TERMS):
        n = a + 2 * m
        even = m * (b - m) * x / ((n - 1) * n)
        odd = -(a + m) * (a + b + m) * x / (n * (n + 1))
        c, d = 1 + even / c, 1 / (1 + even * d)
        value *= c * d
        c, d = 1 + odd / c, 1 / (1 + odd * d)
        value *= c * d
        if abs(c * d - 1) < 1e-13:
            break
    return value


def _log_share(logit: float) -> float:
    return min(logit, 0) - math.log1p(math.exp(-abs(logit)))


@lru_cache(maxsize=2**16)
def _beta_logit(a: float, b: float, p: float) -> float:
    """Return the logit of a beta distribution's quantile.

    The log of the distribution function is concave in the logit, so Newton's method converges.
    """
    if not (0 < a < math.inf and 0 < b < math.inf and 0 < p < 1):
        return math.nan
    if p > 0.5:
        return -_beta_logit(b, a, 1 - p)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    spread = math.sqrt(1 / a + 1 / b)
    logit = math.log(a / b) + _NORMAL.inv_cdf(p) * spread
    for _ in range(_MOST_STEPS):
        log_x, log_rest = _log_share(logit), _log_share(-logit)
        log_density, x = a * log_x + b * log_rest - log_beta, math.exp(log_x)
        if x < (a + 1) / (a + b + 2):
            log_below = log_density + math.log(_continued_fraction(a, b, x) / a)
        else:
            above = math.exp(log_density) * _continued_fraction(b, a, math.exp(log_rest)) / b
            log_below = math.log1p(-above)
        step = (log_below - math.log(p)) * math.exp(log_below - log_density)
        logit -= step
        if abs(step) < 1e-5 * spread:
            break
    return logit


def _beta_logits(a: ArrayLike, b: ArrayLike, p: ArrayLike) -> _Floats:
    cases = np.broadcast(a, b, p)
    logits = [_beta_logit(*map(float, case)) for case in cases]
    return np.array(logits, dtype=np.float64).reshape(cases.shape)


def beta_quantile(a: ArrayLike, b: ArrayLike, p: ArrayLike) -> _Floats:
    """Return the value that a beta variable is below with chance `p`, or NaN if there is none."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-_beta_logits(a, b, p))))


def student_critical(df: _Floats, confidence: float) -> _Floats:
    """Return the value that the size of Student's t is below with chance `confidence`."""
    z, finite = _NORMAL.inv_cdf((1 + confidence) / 2), np.minimum(df, _NEARLY_NORMAL)
    exact = np.sqrt(finite * np.exp(_beta_logits(0.5, finite / 2, confidence)))
    return np.where(df < _NEARLY_NORMAL, exact, z + (z**3 + z) / (4 * df))


def normal_below(z: ArrayLike) -> _Floats:
    """Return the chance that a standard normal variable is below `z`."""
    return np.reshape([_NORMAL.cdf(value) for value in np.ravel(z)], np.shape(z))
