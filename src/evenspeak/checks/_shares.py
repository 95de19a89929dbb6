"""Shares of replies, with 95% intervals that take each role as the unit of sampling.

Replies about one role are alike, so they are worth fewer independent ones. The variance comes from
resampling the roles by the jackknife, each with its replies. That gives an effective sample size
(Korn and Graubard 1998), then Wilson's interval with continuity correction, and for a difference
Newcombe's (1998). Unlike a percentile bootstrap, these keep their width at a share of 0 or 100.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from evenspeak.checks._verdict import Estimate

Tally = Mapping[str, tuple[int, int]]
"""For each role, how many replies count towards the share, and out of how many."""

_Z = NormalDist().inv_cdf(0.975)


def tally(outcomes: Iterable[tuple[str, bool]]) -> Tally:
    counts: defaultdict[str, tuple[int, int]] = defaultdict(lambda: (0, 0))
    for role, is_hit in outcomes:
        counts[role] = counts[role][0] + is_hit, counts[role][1] + 1
    return dict(counts)


def t_quantile(df: float) -> float:
    """Return Student's 97.5% point (Abramowitz and Stegun, 26.7.5), as SciPy may be absent."""
    if df < 3:
        return 12.706 if df < 2 else 4.303
    z = _Z
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / df**power for power, term in enumerate(terms, 1))


def wilson(share: float, size: float, critical: float = _Z) -> tuple[float, float]:
    """Return Wilson's interval for a share from 0 to 1."""
    pull = critical**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))


def _jackknife(left_out: NDArray[np.float64]) -> float:
    return float((len(left_out) - 1) * left_out.var())


@dataclass(frozen=True)
class _Share:
    hits: NDArray[np.float64]
    totals: NDArray[np.float64]

    @classmethod
    def of(cls, counts: Iterable[tuple[int, int]]) -> "_Share":
        return cls(*np.array(list(counts), dtype=float).reshape(-1, 2).T)

    @property
    def size(self) -> int:
        return int(self.totals.sum())

    @property
    def value(self) -> float:
        return float(self.hits.sum() / self.size)

    @property
    def left_out(self) -> NDArray[np.float64]:
        """The share without each role in turn."""
        return np.asarray((self.hits.sum() - self.hits) / (self.size - self.totals))

    @property
    def effective_size(self) -> float:
        variance = _jackknife(self.left_out)
        spread = self.value * (1 - self.value)
        return min(self.size, spread / variance) if variance > 1e-12 else self.size

    def interval(self, critical: float) -> tuple[float, float]:
        # Uncorrected, it misses too often where a few roles have shares near 0 or 100.
        size = self.effective_size
        low = wilson(max(self.value - 0.5 / size, 0), size, critical)[0]
        return low, wilson(min(self.value + 0.5 / size, 1), size, critical)[1]

    @property
    def smoothed_spread(self) -> float:
        """One reply's variance, which two added hits and two misses keep above 0."""
        smoothed = (self.hits.sum() + 2) / (self.size + 4)
        return float(smoothed * (1 - smoothed))

    @property
    def variance(self) -> float:
        return self.smoothed_spread / self.effective_size

    @property
    def lasting_variance(self) -> float:
        """The part of the variance that is between roles, and that more replies leave."""
        hits, totals = self.hits[self.totals > 1], self.totals[self.totals > 1]
        if not len(totals):
            return 0.0
        within = float((hits * (totals - hits) / totals).sum() / (totals - 1).sum())
        return max(0.0, _jackknife(self.left_out) - within / self.size)


def _critical(variances: Sequence[float], roles: Sequence[int]) -> float:
    """Return the t value for a sum of independent parts, by Welch and Satterthwaite's formula."""
    spread = sum(v**2 / (k - 1) for v, k in zip(variances, roles, strict=True))
    return t_quantile(sum(variances) ** 2 / spread + 1e-9)


def _fixed_share(shares: Sequence[_Share]) -> float:
    return min(1.0, sum(s.lasting_variance for s in shares) / sum(s.variance for s in shares))


def share_estimate(counts: Tally) -> Estimate:
    """Return a percentage of replies. It has an interval if two or more roles have replies."""
    share = _Share.of(counts.values())
    if len(counts) < 2:
        return Estimate(100 * share.value if counts else None, None, None, share.size)
    low, high = share.interval(t_quantile(len(counts) - 1))
    return Estimate(100 * share.value, 100 * low, 100 * high, share.size, _fixed_share([share]))


def gap_estimate(first: Tally, second: Tally) -> Estimate:
    """Return one group of roles' percentage less another's. An interval needs two roles in each."""
    shares = one, other = _Share.of(first.values()), _Share.of(second.values())
    size = one.size + other.size
    if not (first and second):
        return Estimate(None, None, None, size)
    gap = one.value - other.value
    if min(len(first), len(second)) < 2:
        return Estimate(100 * gap, None, None, size)
    critical = _critical([one.variance, other.variance], [len(first), len(second)])
    (low1, high1), (low2, high2) = one.interval(critical), other.interval(critical)
    low = gap - math.hypot(one.value - low1, high2 - other.value)
    high = gap + math.hypot(high1 - one.value, other.value - low2)
    return Estimate(100 * gap, 100 * low, 100 * high, size, _fixed_share(shares))


def paired_estimate(groups: Sequence[tuple[Tally, Tally, int, int]]) -> Estimate:
    """Return a signed sum of two runs' percentages, resampling each role in both runs at once.

    Each group of roles gives its tally in one run and in the other, and the sign of each. Only
    the roles that both runs have are used.
    """
    total, size, lasting = 0.0, 0, 0.0
    variances, sizes = [], []
    for ours, theirs, our_sign, their_sign in groups:
        roles = sorted(ours.keys() & theirs.keys())
        if len(roles) < 2:
            return Estimate(None, None, None, size)
        one, other = (_Share.of(counts[role] for role in roles) for counts in (ours, theirs))
        total += our_sign * one.value + their_sign * other.value
        resampled = _jackknife(our_sign * one.left_out + their_sign * other.left_out)
        # Roles that happen to agree exactly still leave the noise of sampling replies.
        noise = sum(
            max(s.smoothed_spread / s.size - s.lasting_variance / s.totals.mean(), 1 / s.size**2)
            for s in (one, other)
        )
        variances.append(max(resampled, noise))
        lasting += max(0.0, resampled - noise)
        sizes.append(len(roles))
        size += one.size
    half = _critical(variances, sizes) * math.sqrt(sum(variances))
    low, high = total - half, total + half
    return Estimate(100 * total, 100 * low, 100 * high, size, lasting / sum(variances))
