"""Compute every metric for each bin."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evenspeak.evaluation._metrics import ALL_BINS, METRIC_TABLE, TEST_AND_SWAPPED
from evenspeak.evaluation.counting import TextCounter, bin_codes, count_replies
from evenspeak.evaluation.resampling import Ratios
from evenspeak.evaluation.runs import Runs, read_replies
from evenspeak.io.tables import read_frame
from evenspeak.text.bins import BINS

METRICS = tuple(METRIC_TABLE)
# Each pair of bin and metric, in the order of the columns of ratios and estimates.
CELLS = tuple((bin, metric) for bin in ALL_BINS for metric in METRICS)
RUN_KEYS = ["model", "seed", "split", "lexicon"]


def _membership(codes: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return a row for each text and a column for each of ALL_BINS: 1 if the text is in it."""
    return np.column_stack([np.eye(len(BINS))[codes], np.ones(len(codes))])


def _label_membership(counts: pd.DataFrame) -> NDArray[np.float64]:
    return _membership(pd.Index(BINS).get_indexer(pd.Index(counts["label_bin"])))


def bin_sizes(counts: pd.DataFrame) -> dict[str, int]:
    """Return how many labels fall in each bin."""
    return dict(zip(ALL_BINS, map(int, _label_membership(counts).sum(axis=0)), strict=True))


def metric_ratios(counts: pd.DataFrame) -> Ratios:
    """Return each reply's numerator and denominator, with a column for each of CELLS."""
    label = _label_membership(counts)
    reply = _membership(bin_codes(counts["female"], counts["male"]))
    parts, wholes = [], []
    for metric in METRIC_TABLE.values():
        part, whole = (
            np.asarray(term(counts), np.float64).reshape(-1, 1)
            for term in (metric.part, metric.whole)
        )
        parts.append(part * (label if metric.by_label else reply))
        wholes.append(whole * (label if metric.by_label else np.ones_like(reply)))
    shape = (len(counts), len(CELLS))
    return Ratios(
        np.stack(parts, axis=2).reshape(shape),
        np.stack(wholes, axis=2).reshape(shape),
        diffuse=[METRIC_TABLE[metric].diffuse for _, metric in CELLS],
    )


def per_bin(counts: pd.DataFrame) -> pd.DataFrame:
    """Return `bin`, `n` and each metric, from one system's counts under one lexicon."""
    values = metric_ratios(counts).percentages().reshape(len(ALL_BINS), len(METRICS))
    sizes = pd.DataFrame({"bin": ALL_BINS, "n": list(bin_sizes(counts).values())})
    return sizes.join(pd.DataFrame(values, columns=list(METRICS)))


def _tables(
    runs: Runs, replies: Mapping[str, Sequence[Path]], swapped: Sequence[Path]
) -> Iterator[tuple[str, dict[tuple[str, int], pd.DataFrame]]]:
    """Yield each split with each run's replies."""
    for split, files in replies.items():
        yield split, (tables := read_replies(runs, files))
        if split == "test" and swapped:
            copies = {file.parent: file for file in swapped}
            both = {
                (model, seed): pd.concat([tables[model, seed], read_frame(copies[file.parent])])
                for model, seed, file in runs.each(files)
                if file.parent in copies
            }
            yield TEST_AND_SWAPPED, tables | both


def score_study(
    runs: Runs,
    replies: Mapping[str, Sequence[Path]],
    counters: Sequence[TextCounter],
    swapped: Sequence[Path] = (),
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the tables `counts` and `per_bin`. `replies` lists each split's files.

    `swapped` has some runs' replies to swapped copies of the test set, each beside the run's other
    replies. They go into a further split, so that `test` stays the same for every model.
    """
    counted, scored = [], []
    for split, tables in _tables(runs, replies, swapped):
        for (model, seed), table in tables.items():
            counts = count_replies(table, counters).assign(model=model, seed=seed, split=split)
            counted.append(counts)
            for name in (counter.lexicon.name for counter in counters):
                rows = per_bin(counts[counts["lexicon"] == name])
                scored.append(rows.assign(model=model, seed=seed, split=split, lexicon=name))
    return _keys_first(counted), _keys_first(scored)


def _keys_first(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables).set_index(RUN_KEYS).reset_index()
