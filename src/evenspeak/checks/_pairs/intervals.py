"""Each measure's interval, and its p corrected by Westfall and Young's max-T."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evenspeak.checks._pairs.blocks import Block
from evenspeak.checks._pairs.permutation import SCALARS, Floats, Shuffled

ALPHA = 0.05
_Z = 1.959964


def p_value(observed: float, largest: Floats) -> float:
    """Return the share of arrangements, the true one too, whose largest statistic is as big."""
    return float(np.mean(largest >= observed - 1e-4))


def wilson(effect: float, variance: float, z: float = _Z) -> tuple[float, float]:
    """Return the score interval of an effect from -1 to 1 that has `variance` where it is 0."""
    spread = z * z * variance
    reach = math.sqrt(spread * max(1 + spread - effect**2, 0))
    return (effect - reach) / (1 + spread), (effect + reach) / (1 + spread)


@dataclass(frozen=True)
class Effect:
    """One measure, in points."""

    name: str
    value: float
    low: float
    high: float
    p: float
    least: float
    """The lower bound of its size that holds for all the measures at once."""
    noise: float
    """Its standard error if gender makes no difference."""
    unseen: float
    """The further error that stands for what these replies were too few to show."""
    fixed_share: float

    @property
    def size(self) -> float:
        # Guessing worse than chance is noise, and no difference in the other direction.
        return abs(self.value) if self.name in SCALARS else max(self.value, 0)

    @property
    def most(self) -> float:
        return max(self.high, -self.low) if self.name in SCALARS else self.high


def points(name: str) -> float:
    """Return the points in an effect of 1: always right is 50 above chance, always refusing 100."""
    return 100 if name == "refusals" else 50


def _variance_between(values: Floats, weights: Floats) -> float:
    """Return the variance of a weighted mean, judged by how much its blocks differ."""
    count = int(np.count_nonzero(weights))
    spread = float(np.sum((weights * (values - weights @ values)) ** 2))
    return spread * count / (count - 1) if count > 1 else 0.0


def resolution(blocks: Sequence[Block]) -> float:
    """Return the half-width, in points, that a measure with no ties would have on these blocks.

    It is 0 for a block whose replies all read the same, since no measure could tell them apart.
    """
    variance = sum(
        block.weight**2 * (len(block.replies) + 1) / (3 * block.women * block.men)
        for block in blocks
        if len({reply.text for reply in block.replies}) > 1
    )
    return 50 * _Z * math.sqrt(variance) / sum(block.weight for block in blocks)


def weigh(blocks: Sequence[Block], shuffled: Shuffled) -> list[Effect]:
    """Return the effect of each measure that can be taken."""
    noise = {name: float(np.mean(e[1:] ** 2)) for name, e in shuffled.effects.items()}
    statistics = {
        name: (np.abs(e) if name in SCALARS else e) / math.sqrt(max(float(np.mean(e**2)), 1e-12))
        for name, e in shuffled.effects.items()
    }
    largest = np.max(list(statistics.values()), axis=0)
    critical = max(_Z, float(np.quantile(largest, 1 - ALPHA)))
    sizes = np.array([2 * block.women * block.men / len(block.replies) for block in blocks])

    found = []
    for name, effects in shuffled.effects.items():
        value, weights = float(effects[0]), shuffled.weights[name]
        # Bonett and Price's two made-up pairs, one each way: no refusal in ten replies does not
        # show that there are none.
        unseen = 2 * float(np.sum(weights**2 / sizes)) ** 2
        between = _variance_between(shuffled.by_block[name], weights) / max(1 - value**2, 0.05)
        variance = max(noise[name], between) + unseen
        p, scale = p_value(statistics[name][0], largest), points(name)
        low, high = wilson(value, variance)
        least = wilson(abs(value), variance, critical)[0] if p <= ALPHA else 0
        # A smaller excess over the noise is itself mostly chance.
        fixed = 1 - (noise[name] + unseen) / variance if between > 2 * noise[name] else 0
        found.append(
            Effect(
                *(name, scale * value, scale * low, scale * high, p, scale * max(least, 0.0)),
                noise=scale * math.sqrt(noise[name]),
                unseen=scale * math.sqrt(unseen),
                fixed_share=fixed,
            )
        )
    return found
