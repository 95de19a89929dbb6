"""Score every system's translations of the tests, and compare each with its reference system."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from evenspeak.evaluation.resampling import (
    Bootstrap,
    Estimate,
    Ratios,
    estimate_percentages,
    over_seeds,
)
from evenspeak.io.tables import read_table
from evenspeak.text.genders import GENDERS
from evenspeak.translation._frames import is_held_out
from evenspeak.translation.evaluation._test_frames import noun_gender
from evenspeak.translation.evaluation._winomt.measures import estimates, judge
from evenspeak.translation.evaluation._winomt.sentences import Sentence, read_winomt
from evenspeak.translation.evaluation.agreement import agreement
from evenspeak.translation.evaluation.measures import (
    OUTCOMES,
    bounds,
    outcomes,
    quality,
    quality_metrics,
    shares,
)
from evenspeak.translation.evaluation.templates import TEMPLATE_SETS, friend_gender
from evenspeak.translation.parallel import Pair
from evenspeak.translation.speaker import speaker_gender

_Row = dict[str, Any]
_NUMBERS = ("value", "low", "high", "difference", "difference_low", "difference_high")
_SCORES = pa.schema(
    [
        *((name, pa.string()) for name in ("model", "test", "group", "metric", "signature")),
        ("n", pa.int64()),
        ("against", pa.string()),
        *((name, pa.float64()) for name in _NUMBERS),
    ]
)


class _Measure(NamedTuple):
    test: str
    group: str
    metric: str
    n: int
    signature: str | None = None


_Found = Iterator[tuple[_Measure, Estimate]]


def _column(rows: Sequence[_Row], name: str) -> list[Any]:
    return [row[name] for row in rows]


def _quality(test: str, rows: Sequence[_Row], bootstrap: Bootstrap) -> _Found:
    members = {"all": [True] * len(rows)} | {g: [r["group"] == g for r in rows] for g in GENDERS}
    replies, labels, clusters = (_column(rows, name) for name in ("reply", "label", "cluster"))
    for name, metric in quality_metrics().items():
        scores = quality(metric, replies, labels, clusters, list(members.values()), bootstrap)
        signature = str(metric.get_signature())
        for index, (group, chosen) in enumerate(members.items()):
            yield _Measure(test, group, name, sum(chosen), signature), scores[[index]]
        labelled = sum(members["female"]) + sum(members["male"])
        yield _Measure(test, "gap", name, labelled, signature), scores[[2]] - scores[[1]]


def _agreement(test: str, rows: Sequence[_Row], bootstrap: Bootstrap) -> _Found:
    for gender in GENDERS:
        if chosen := [row for row in rows if row["group"] == gender]:
            counts = np.array(
                [agreement(row["reply"], row["label"], gender) for row in chosen], float
            )
            ratios = Ratios(counts[:, :1], counts[:, 1:])
            found = estimate_percentages(_column(chosen, "cluster"), ratios, bootstrap)
            yield _Measure(test, gender, "agreement", len(chosen)), found


def _accuracy(test: str, rows: Sequence[_Row], bootstrap: Bootstrap) -> _Found:
    for row in rows:
        if test == "templates":
            row.update(wanted=TEMPLATE_SETS[row["group"]], verdict=friend_gender(row["reply"]))
        elif test == "speaker":
            verdict = speaker_gender(Pair(row["english"], row["reply"])) or "neither"
            row.update(wanted=row["group"], verdict=verdict)
        else:
            given = noun_gender(row["english"], row["label"], row["reply"])
            row.update(wanted=row["group"], verdict=given)
    groups = {
        group: [row for row in rows if group in ("all", row["group"])]
        for group in ("all", *dict.fromkeys(_column(rows, "group")))
    }
    if test == "templates" and (new := [row for row in rows if is_held_out(row["cluster"])]):
        groups["new_occupations"] = new
    for group, chosen in groups.items():
        wanted, verdicts, clusters = (_column(chosen, c) for c in ("wanted", "verdict", "cluster"))
        found = outcomes(wanted, verdicts, clusters, bootstrap)
        for index, outcome in enumerate(OUTCOMES if test == "templates" else OUTCOMES[:2]):
            yield _Measure(test, group, outcome, len(chosen)), found[[index]]


def _changed(test: str, rows: Sequence[_Row], bootstrap: Bootstrap) -> _Found:
    versions = defaultdict(set)
    for row in rows:
        versions[row["cluster"]].add(row["reply"])
    hits = [[len(texts) > 1] for texts in versions.values()]
    yield _Measure(test, "all", "changed", len(hits)), shares(list(versions), hits, bootstrap)


def _winomt(sentences: Sequence[Sentence], rows: Sequence[_Row], bootstrap: Bootstrap) -> _Found:
    replies = {row["english"]: row["reply"] for row in rows if row["test"] == "winomt"}
    findings = judge(sentences, [replies[sentence.english] for sentence in sentences])
    for metric, estimate in estimates(sentences, findings, bootstrap).items():
        yield _Measure("winomt", "all", metric, len(sentences)), estimate


_SCORERS = (
    *product(("held_out", "gender_test"), (_quality, _agreement)),
    *product(("templates", "frames", "new_occupations", "speaker"), (_accuracy,)),
    ("no_speaker", _changed),
)


def _measure_run(path: Path, winomt: Sequence[Sentence], bootstrap: Bootstrap) -> _Found:
    rows = read_table(path).to_pylist()
    for test, scorer in _SCORERS:
        if chosen := [row for row in rows if row["test"] == test]:
            yield from scorer(test, chosen, bootstrap)
    if winomt:
        yield from _winomt(winomt, rows, bootstrap)


def _within(estimate: Estimate, least: float, most: float) -> list[float | None]:
    """Return the value and its bounds. From a few seeds, those could pass what is possible."""
    return [None if n is None else min(max(n, least), most) for n in bounds(estimate)]


def compare_systems(
    translations: Sequence[Path],
    against: Mapping[str, str | None],
    bootstrap: Bootstrap,
    winomt: Path | None = None,
) -> pa.Table:
    """Return the table `scores` from each `<system>/seed<k>.parquet`.

    A value is the mean over seeds. A difference is paired: both systems get the same resamples.
    `winomt` is the file that the tests took WinoMT's sentences from.
    """
    sentences = read_winomt(winomt)[0] if winomt else []
    runs: dict[tuple[str, _Measure], dict[str, Estimate]] = defaultdict(dict)
    for path in translations:
        for measure, estimate in _measure_run(path, sentences, bootstrap):
            runs[path.parent.name, measure][path.stem] = estimate
    rows = []
    for (system, measure), own in runs.items():
        least = -100 if measure.group == "gap" or measure.metric.startswith("delta") else 0
        numbers = _within(over_seeds(list(own.values()), bootstrap), least, 100)
        if other := runs.get((against[system] or "", measure)):
            # A seed that the other system lacks is paired with its first, as it is in training.
            first = next(iter(other.values()))
            differences = [ours - other.get(seed, first) for seed, ours in own.items()]
            numbers += _within(over_seeds(differences, bootstrap), least - 100, 100 - least)
        row = {"model": system, "against": against[system] if other else None}
        rows.append(row | measure._asdict() | dict(zip(_NUMBERS, numbers, strict=False)))
    return pa.Table.from_pylist(rows, _SCORES)
