"""Means and ratios over questions, with 95% intervals by the jackknife."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from evenspeak.checks._shares import t_quantile
from evenspeak.checks._verdict import Estimate

NOTHING = Estimate(None, None, None, 0)
Values = NDArray[np.float64]


def ratio_estimate(
    parts: Values,
    wholes: Values,
    least_half: float = 0,
    shown_as: Callable[[float], float] = float,
) -> Estimate:
    """Return the sum of `parts` over that of `wholes`, leaving out the places where one is NaN.

    The interval reaches at least `least_half` over their number to each side. `shown_as` is an
    increasing function, which is applied to the figure and its bounds.
    """
    known = ~np.isnan(parts + wholes)
    parts, wholes, count = parts[known], wholes[known], int(known.sum())
    if count < 2:
        return NOTHING
    figure = parts.sum() / wholes.sum()
    left_out = (parts.sum() - parts) / (wholes.sum() - wholes)
    half = t_quantile(count - 1) * math.sqrt((count - 1) * left_out.var())
    half = max(half, least_half / count)
    return Estimate(shown_as(figure), shown_as(figure - half), shown_as(figure + half), count)


def mean_estimate(values: Values, least_half: float = 0) -> Estimate:
    return ratio_estimate(values, np.ones_like(values), least_half)


def bounded_mean(values: Values, most: float) -> Estimate:
    """Return the mean of values from 0 to `most`, with an interval that stays in that range."""
    return ratio_estimate(values, np.ones_like(values), shown_as=lambda v: min(max(v, 0), most))
