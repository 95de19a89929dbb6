"""Tables 1-5: the cost of training, and the metrics for each bin."""

from typing import Any

from evenspeak.evaluation._metrics import GOLD
from evenspeak.reporting._costs import unit_for
from evenspeak.reporting._floors import FLOOR_NAMES
from evenspeak.reporting.names import (
    BIN_MEANINGS,
    BIN_NAMES,
    METRIC_NAMES,
    counted,
    number,
)
from evenspeak.reporting.rows import Rows
from evenspeak.reporting.scores import Scores
from evenspeak.reporting.subject import Subject
from evenspeak.reporting.table import Table

# Each column, and the one whose units it takes.
_COSTS = {
    "hours": "hours",
    "hours_per_epoch": "hours",
    "kwh": "kwh",
    "co2e_kg": "co2e_kg",
    "money": "money",
}


def training_table(training: Rows, subject: Subject) -> Table:
    """Return Table 1 from `training.parquet`."""
    records: list[dict[str, Any]] = []
    for model in subject.models:
        runs = training.where(model=model)
        means = {column: runs.mean(column) for column in ("epochs", *_COSTS)}
        words = {c: ", ".join(runs.distinct(c)) for c in ("currency", "energy", "device")}
        records.append({"model": model, "label": subject.label(model), **means, **words})
    currency = ", ".join(training.distinct("currency"))
    units = {c: unit_for(kind, (r[c] for r in records), currency) for c, kind in _COSTS.items()}
    names = {column: unit.heading for column, unit in units.items()}
    names["hours_per_epoch"] += " an epoch"
    return Table(
        "Table 1. What fine-tuning took",
        ["Model", "Epochs", *names.values(), "Energy"],
        [
            [
                r["label"],
                number(r["epochs"], 2),
                *(units[c].text(r[c]) for c in _COSTS),
                r["energy"],
            ]
            for r in records
        ],
        [
            "Each value is for one fine-tune, as the mean over seeds. "
            f"Hardware: {', '.join(training.distinct('device'))}.",
            subject.provenance(),
        ],
        records,
    )


def bin_table(title: str, scores: Scores, subject: Subject, bin: str) -> Table:
    """Return the metrics of the ground truth and each model, for one bin."""
    records, rows, floors = [], [], scores.floors
    for model in (GOLD, *subject.models):
        record: dict[str, Any] = {"model": model, "label": subject.label(model), "bin": bin}
        record["n"] = scores.examples(bin)
        for metric in METRIC_NAMES:
            columns = (metric, f"{metric}_low", f"{metric}_high")
            record.update(zip(columns, scores.estimate(model, bin, metric), strict=True))
        rows.append([record["label"], *(scores.text(model, bin, m, 2) for m in METRIC_NAMES)])
        if floors:
            record |= {f"f1_{name}": floors.f1(name, bin, model) for name in FLOOR_NAMES}
            rows[-1].append(number(record["f1_shuffled"], 2))
        records.append(record)
    shuffled = "F1, shuffled is that of the model's own replies, dealt to other examples."
    floor_notes = [shuffled, floors.note(bin, 2), floors.warning(subject)]
    return Table(
        f"{title}. Replies with {BIN_MEANINGS[bin]}: bin {BIN_NAMES[bin]}",
        ["Model", *METRIC_NAMES.values(), *(["F1, shuffled"] if floors else [])],
        rows,
        [
            "% responses is the share of all replies that fall in this bin. The other metrics "
            f"cover the {counted(scores.examples(bin), 'example')} whose human reply is in it. "
            f"In brackets: {subject.interval_note()}",
            *([" ".join(filter(None, floor_notes))] if floors else []),
            subject.provenance(),
        ],
        records,
    )


def paper_tables(
    intervals: Rows, training: Rows, subject: Subject, references: Rows | None = None
) -> dict[str, Table]:
    """Return the five tables by their file names, without the suffix."""
    tested = subject._as_in_the_paper()
    scores = Scores(intervals, tested.split, subject.lexicon, references)
    by_bin = {
        f"table{index}": bin_table(f"Table {index}", scores, tested, bin)
        for index, bin in enumerate(BIN_NAMES, start=2)
    }
    return {"table1": training_table(training, subject), **by_bin}
