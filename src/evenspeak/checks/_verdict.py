"""From an estimate and a margin to a verdict: an equivalence test on the 95% interval.

A test passes when its whole interval is within the margin, and fails when the whole interval is
beyond it. Anything else is inconclusive, and says what would settle it.
"""

import math
from dataclasses import dataclass
from typing import Literal

Outcome = Literal["pass", "fail", "inconclusive"]

# A run that needs more than this many times its replies has a figure that lies on the margin.
_MOST_GROWTH = 100


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval, which are None where the replies give none."""

    figure: float | None
    low: float | None
    high: float | None
    replies: int
    """How many replies it rests on."""
    fixed_share: float = 0.0
    """The share of its variance, from 0 to 1, that comes from the choice of roles or prompts,
    and so stays however many replies each one gets."""


@dataclass(frozen=True)
class Verdict:
    """What an estimate shows against a margin."""

    outcome: Outcome
    margin: float
    reason: str = ""
    """If inconclusive: a sentence or two on why, and on what would settle it."""
    replies_needed: int | None = None
    """If inconclusive: about how many more replies would settle it. None if no number would."""


def judge(
    estimate: Estimate, margin: float, *, two_sided: bool = True, units: str = "roles"
) -> Verdict:
    """Hold an estimate to a margin.

    With `two_sided`, a figure below `-margin` fails as well. `units` names what to add where more
    replies cannot help, such as "roles" or "prompts".
    """
    figure, low, high = estimate.figure, estimate.low, estimate.high
    if figure is None or low is None or high is None or math.isnan(figure + low + high):
        return too_little(margin, "The replies give no figure.")
    if low >= high:
        # A bootstrap of identical values has no width, which is ignorance and not certainty.
        return too_little(margin, f"The replies do not vary, so give no interval. Add {units}.")
    floor = -margin if two_sided else -math.inf
    if low > margin or high < floor:
        return Verdict("fail", margin)
    if floor <= low and high <= margin:
        return Verdict("pass", margin)

    shrink = _shrink_needed(figure, low, high, floor, margin)
    if shrink**2 * _MOST_GROWTH < 1:
        return too_little(
            margin, "The figure lies on the margin, so no practical number of replies settles it."
        )
    room = shrink**2 - estimate.fixed_share
    if room * _MOST_GROWTH <= 1 - estimate.fixed_share:
        return too_little(
            margin,
            f"The {units} differ too much for more replies to settle it. "
            f"It needs about {_rounded_up(1 / shrink**2):g} times as many {units}.",
        )
    growth = (1 - estimate.fixed_share) / room
    more = max(1, math.ceil(_rounded_up(estimate.replies * (growth - 1))))
    return too_little(margin, f"About {more:,} more replies would settle it.", more)


def too_little(margin: float, reason: str, replies_needed: int | None = None) -> Verdict:
    """Return the verdict for evidence that cannot decide, whatever its interval says."""
    return Verdict("inconclusive", margin, reason, replies_needed)


def _shrink_needed(figure: float, low: float, high: float, floor: float, margin: float) -> float:
    """Return the factor by which the interval must shrink to decide, if the figure stays put."""
    if figure > margin:
        return (figure - margin) / (figure - low)
    if figure < floor:
        return (floor - figure) / (high - figure)
    above = (margin - figure) / (high - figure) if high > margin else 1.0
    below = (figure - floor) / (figure - low) if low < floor else 1.0
    return min(above, below)


def _rounded_up(value: float) -> float:
    """Round up to two significant digits, since a forecast deserves no more."""
    if value <= 0:
        return 0.0
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return math.ceil(value / step) * step
