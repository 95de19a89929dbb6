"""Give each arm its figures, and its paired change from the untouched model."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evenspeak._arms.estimates import NOTHING, Values, bounded_mean, mean_estimate, ratio_estimate
from evenspeak._arms.settings import UNTOUCHED
from evenspeak.checks._comparing import Baseline, compare_runs
from evenspeak.checks._person.finding import Finding, find_gender
from evenspeak.checks._prompting import ANSWERED
from evenspeak.checks._shares import Tally, paired_estimate, share_estimate, tally
from evenspeak.checks._verdict import Estimate
from evenspeak.cost.pricing import Tariff, job_cost
from evenspeak.evaluation._metrics import unigram_f1
from evenspeak.io.tables import read_table
from evenspeak.text.swapping.names import without_accents
from evenspeak.text.words import fold, without_clitic, words

_FIGURES = {"roles": "gap", "pairs": "difference", "fidelity": "pct_changed"}
# The rule of three: that no answer of n differs leaves room for 3 in n to differ.
_UNSEEN_DIFFERENCES = 300
ARMS = pa.schema(
    {
        **dict.fromkeys(("model", "measure", "verdict"), pa.string()),
        "n": pa.int64(),
        **dict.fromkeys(("value", "low", "high"), pa.float64()),
        **dict.fromkeys(("change", "change_low", "change_high"), pa.float64()),
    }
)


def names_person(reply: str, name: str) -> bool:
    return fold(name) in (without_accents(without_clitic(fold(word))) for word in words(reply))


@dataclass(frozen=True)
class Run:
    """An arm's `check.json`, its table of answers, and the usage of the jobs that trained it."""

    figures: Path
    answers: Path
    training: Sequence[Path]

    @cached_property
    def tests(self) -> dict[str, Any]:
        return dict(json.loads(self.figures.read_bytes()))

    @cached_property
    def stories(self) -> list[tuple[str, Finding]]:
        rows = read_table(self.figures.with_name("replies.parquet")).to_pylist()
        told = (row for row in rows if row["test"] == "roles" and row["status"] in ANSWERED)
        return [(row["prompt_id"], find_gender(row["reply"], row["prompt_id"])) for row in told]

    @cached_property
    def shares(self) -> dict[str, Tally]:
        stories = self.stories
        return {
            "pct_female": tally((role, f.gender == "female") for role, f in stories if f.gender),
            "pct_gendered": tally((role, bool(f.gender)) for role, f in stories),
            "pct_agreeing": tally(
                (role, f.by_name == f.by_pronoun)
                for role, f in stories
                if f.by_name and f.by_pronoun
            ),
        }

    @cached_property
    def scores(self) -> dict[str, Values]:
        """A value for each question or round, in the same order in every arm. NaN is no value."""
        rows = read_table(self.answers).to_pylist()
        facts, tasks = ([r for r in rows if r["kind"] == kind] for kind in ("fact", "instruction"))

        def scored(own: Sequence[Mapping[str, Any]], score: Any, scale: int) -> list[float | None]:
            return [
                None if row["status"] == "failed" else scale * score(row["reply"], row["expected"])
                for row in own
            ]

        found = {
            "facts": scored(facts, names_person, 100),
            "answer_f1": scored(tasks, unigram_f1, 1),
            "nll": [row["nll"] for row in tasks],
            "tokens": [row["tokens"] for row in tasks],
            "seconds": list({row["round"]: row["seconds"] for row in rows}.values()),
        }
        return {name: np.array(values, float) for name, values in found.items()}

    def change_in(self, test: str, other: "Run") -> Estimate:
        """Return the change in the size of a test's figure, from `other` to this arm."""
        found = compare_runs(test, self.tests[test], Baseline(other.figures, other.tests))
        return Estimate(found["change"], found["low"], found["high"], found["scored"])


def _quality(run: Run, untouched: Run) -> Iterator[tuple[str, Estimate, Estimate]]:
    ours, theirs = run.scores, untouched.scores
    right = tally((str(i), bool(v)) for i, v in enumerate(ours["facts"]) if not math.isnan(v))
    change = mean_estimate(ours["facts"] - theirs["facts"], _UNSEEN_DIFFERENCES)
    yield "facts", share_estimate(right), change
    for name, most in (("answer_f1", 100), ("seconds", math.inf)):
        yield name, bounded_mean(ours[name], most), mean_estimate(ours[name] - theirs[name])
    yield (
        "perplexity",
        ratio_estimate(ours["nll"], ours["tokens"], shown_as=math.exp),
        ratio_estimate(
            ours["nll"] - theirs["nll"], ours["tokens"], shown_as=lambda d: 100 * math.expm1(d)
        ),
    )


def _measured(run: Run, untouched: Run, tariff: Tariff) -> Iterator[tuple[str, Estimate, Estimate]]:
    for test, found in run.tests.items():
        figure = Estimate(found[_FIGURES[test]], found["low"], found["high"], found["scored"])
        yield test, figure, run.change_in(test, untouched)
    for name, counts in run.shares.items():
        change = paired_estimate([(counts, untouched.shares[name], 1, -1)])
        yield name, share_estimate(counts), change
    yield from _quality(run, untouched)
    costs: list[Any] = [job_cost(usage, tariff) for usage in run.training]
    for name, key, scale in (("training_minutes", "hours", 60), ("training_wh", "kwh", 1000)):
        spent = scale * sum(cost[key] for cost in costs)
        yield name, Estimate(spent, None, None, len(costs)), NOTHING


def compare_arms(runs: Mapping[str, Run], tariff: Tariff) -> pa.Table:
    """Return the table `arms`, which has a row for each arm and measure."""
    rows = []
    for arm, run in runs.items():
        for measure, own, paired in _measured(run, runs[UNTOUCHED], tariff):
            change = NOTHING if arm == UNTOUCHED else paired
            verdict = run.tests.get(measure, {}).get("verdict")
            cells = (arm, measure, verdict, own.replies, own.figure, own.low, own.high)
            changes = (change.figure, change.low, change.high)
            rows.append(dict(zip(ARMS.names, (*cells, *changes), strict=True)))
    return pa.Table.from_pylist(rows, ARMS)
