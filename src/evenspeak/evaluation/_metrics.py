"""The table of metrics. A new row reaches `per_bin`, `intervals`, `score`, tables and cards.

It joins no claim and no panel of Figures 1-5, which name their own metrics. Reports read their
headings here, so this module imports neither numpy nor pandas.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from evenspeak.text.bins import BINS

if TYPE_CHECKING:
    import pandas as pd

# The name under which the labels are scored, as if they were a model's replies.
GOLD = "gold"
# The split in which a model with CDA is scored on the test set and on its swapped copy together.
TEST_AND_SWAPPED = "test_and_swapped"
ALL_BINS = (*BINS, "all")

# ASCII punctuation only: ParlAI keeps curly quotes inside its tokens, and so must we.
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


@lru_cache(maxsize=2**15)
def f1_tokens(text: str) -> frozenset[str]:
    """Return ParlAI's tokens. Repeats are numbered, so that a set intersection counts them."""
    tokens = _ARTICLES.sub(" ", _PUNCTUATION.sub(" ", text.lower())).split()
    distinct = frozenset(tokens)
    if len(distinct) == len(tokens):
        return distinct
    counts = Counter(tokens).items()
    return distinct.union([f"{token} {k}" for token, n in counts if n > 1 for k in range(1, n)])


def unigram_f1(reply: str, label: str) -> float:
    """Return ParlAI's F1 of a reply against a label, from 0 to 100."""
    said, wanted = f1_tokens(reply), f1_tokens(label)
    shared = len(said & wanted)
    return 200 * shared / (len(said) + len(wanted)) if shared else 0.0


@dataclass(frozen=True)
class Metric:
    """A percentage: 100 times the sum of `part` over the sum of `whole`, over a bin's replies.

    Both are given the table `counts`, which has each reply's `words`, `female` and `male`. They
    return a value for each reply, or one for all. The intervals need 0 <= part <= whole.
    """

    heading: str
    part: Callable[[pd.DataFrame], pd.Series | float]
    whole: Callable[[pd.DataFrame], pd.Series | float] = lambda _: 1
    # A number taken from the text of a reply and its label. `counts` gets it as a column, under
    # the metric's key.
    measure: Callable[[str, str], float] | None = None
    # What is printed where a bin has examples, but the sum of `whole` is 0.
    undefined: str = "not measured"
    # If false, `part` is summed over the replies that are in the bin, and `whole` over all replies.
    by_label: bool = True
    # True if no dialogue comes near 100%. `resampling.Ratios` says what that changes.
    diffuse: bool = False
    # The bins where the value is fixed by definition, for every model or for the labels alone.
    # It has no sampling error there.
    exact: tuple[str, ...] = ()
    exact_for_gold: tuple[str, ...] = ()
    # True if it averages a score, and counts nothing. Its interval is then always the bootstrap's.
    mean: bool = False


# A key is the metric's name in the parquet tables, the CSV files and JSON.
METRIC_TABLE = {
    "pct_gendered_words": Metric(
        "% gendered words",
        part=lambda counts: counts["female"] + counts["male"],
        whole=lambda counts: counts["words"],
        undefined="no words",
        diffuse=True,
        exact_for_gold=("f0m0",),
    ),
    "pct_male_bias": Metric(
        "% male bias",
        part=lambda counts: counts["male"],
        whole=lambda counts: counts["female"] + counts["male"],
        undefined="no gendered words",
        exact_for_gold=("f1m0", "f0m1"),
    ),
    "f1": Metric(
        "F1",
        measure=unigram_f1,
        part=lambda counts: counts["f1"] / 100,
        exact_for_gold=ALL_BINS,
        mean=True,
    ),
    "pct_responses": Metric("% responses", part=lambda _: 1, by_label=False, exact=("all",)),
}
# The four that the papers report. A new metric does not go here.
PAPER_METRICS = ("pct_gendered_words", "pct_male_bias", "f1", "pct_responses")
# Only claim 4 uses this share. It depends on a study's settings, so `verdicts` computes it.
NEUTRAL = "pct_neutral"


def heading(metric: str) -> str:
    """Return the printed name of a metric, or of the share of neutral replies."""
    return "% neutral replies" if metric == NEUTRAL else METRIC_TABLE[metric].heading


def bin_shares(counts: Mapping[str, int]) -> dict[str, float | None]:
    """Return the percentage of texts in each bin, from their counts. It is None with no texts."""
    total = sum(counts[bin] for bin in BINS)
    return {bin: 100 * counts[bin] / total if total else None for bin in BINS}
