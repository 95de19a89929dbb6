"""A study's audits of word representations, as tables for people."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evenspeak.embeddings.report.text import (
    REFUSED,
    Audit,
    measure_cell,
    scalars,
    weat_cell,
    weat_names,
)
from evenspeak.io.tables import read_table
from evenspeak.reporting.names import MISSING, number, with_interval
from evenspeak.reporting.rows import estimate_in
from evenspeak.reporting.table import Table

_MAPS = ("weat", "sembias", "professions", "profession_bias", "refused", "missing", "biased_words")
_NOTES = (
    "PC1 is the first component's share of the variance between definitional pairs, and in "
    "brackets between random pairs. Direct bias is the professions' mean absolute cosine with that "
    "component. It cannot be compared between representations of different widths.",
    "Change is in direct bias: against the original vectors, GloVe for GN-GloVe, or the model "
    "without remedies. Its 95% interval resamples professions, and omits the noise of training.",
    "Jobs is the correlation, over the jobs of `evenspeak check`, between a job's cosine with that "
    "component and women's real share of it. At 0 the model keeps no such stereotype there. Jobs "
    "change is against the same model as Change. Both intervals resample the jobs.",
    "2-means and SVM give the accuracy with which the most biased words' genders are recovered, "
    "then the same with the gender direction taken out. Chance is 0.5. The words are chosen before "
    "debiasing, by GloVe for GN-GloVe, and by the base model for the study's models.",
    "WEAT is an effect size. Similarity is the rank correlation with people's ratings. "
    "Neighbours is the share of each word's ten nearest that the remedy keeps.",
)


def read_audits(path: Path) -> list[dict[str, Any]]:
    """Return the rows of audits.parquet, each with a `title` that tells it from the others."""
    rows = [row | {key: dict(row[key]) for key in _MAPS} for row in read_table(path).to_pylist()]
    several_seeds = len({row["seed"] for row in rows} - {None}) > 1
    for row in rows:
        seed = f" (seed {row['seed']})" if several_seeds and row["seed"] is not None else ""
        variant = "" if row["variant"] == "original" else f", {row['variant']}"
        row["title"] = f"{row['label']}{seed}{variant}"
    return rows


def _accuracies(audit: Audit, key: str) -> str:
    if audit[key] is None:
        return REFUSED
    return f"{number(audit[key], 2)} / {number(audit[f'{key}_neutralised'], 2)}"


def _cells(audit: Audit, weats: Sequence[str]) -> dict[str, str]:
    chance = scalars(audit)["random_pc1"]
    return {
        "Representation": audit["title"],
        "PC1": measure_cell(audit, "pc1_variance", "direction", 2)
        + (f" ({number(chance, 2)})" if chance else ""),
        "Direct bias": measure_cell(audit, "direct_bias", "direct_bias", 3),
        "Change": with_interval(estimate_in(audit, "direct_bias_change"), 3),
        "Jobs": with_interval(estimate_in(audit, "roles_correlation"), 2),
        "Jobs change": with_interval(estimate_in(audit, "roles_correlation_change"), 2),
        "2-means": _accuracies(audit, "cluster_accuracy"),
        "SVM": _accuracies(audit, "svm_accuracy"),
        **{f"WEAT {name}": weat_cell(audit, name) for name in weats},
        "SemBias stereotype": measure_cell(audit, "stereotype", "sembias", 2),
        "Similarity": measure_cell(audit, "similarity", "similarity", 2),
        "Neighbours": measure_cell(audit, "neighbours_kept", "neighbours_kept", 2),
        "Held-out AUC": measure_cell(audit, "coordinate_auc", "coordinate", 2),
    }


def _record(audit: Audit, weats: Sequence[str]) -> dict[str, Any]:
    flat = {k: v for k, v in audit.items() if not isinstance(v, list | dict) and k != "title"}
    flat["random_pc1_variance"] = scalars(audit)["random_pc1"]
    flat |= {f"sembias_{k}": audit["sembias"].get(k) for k in ("definition", "stereotype", "none")}
    for name in weats:
        test = audit["weat"].get(name, {})
        flat |= {f"{name}_{key}": test.get(key) for key in ("effect_size", "difference", "p_value")}
    return flat


def audits_table(audits: Sequence[Audit]) -> Table:
    weats = weat_names(audits)
    cells = [_cells(audit, weats) for audit in audits]
    header = [name for name in cells[0] if any(row[name] != MISSING for row in cells)]
    return Table(
        "Gender in word representations",
        header,
        [[row[name] for name in header] for row in cells],
        [*_NOTES, "gaps.md lists missing words, refused tests and tests that were scaled down."],
        [_record(audit, weats) for audit in audits],
    )


def _names(some: Sequence[Audit], audits: Sequence[Audit]) -> str:
    """Name `some` audits: by label if all audits with that label are included, else by title."""
    titles = {audit["title"] for audit in some}
    split = {audit["label"] for audit in audits if audit["title"] not in titles}
    return "; ".join(dict.fromkeys(a["title" if a["label"] in split else "label"] for a in some))


def gaps_table(audits: Sequence[Audit]) -> Table:
    """List each refused test and missing word once, with the representations that it affects."""
    gaps: dict[str, list[Audit]] = {}
    for audit in audits:
        found = [
            *(f"Refused {test}: {reason}." for test, reason in audit["refused"].items()),
            *audit["notes"],
            *(f"Missing from {n}: {', '.join(words)}." for n, words in audit["missing"].items()),
        ]
        for gap in found:
            gaps.setdefault(gap, []).append(audit)
    notes = [f"{_names(sharing, audits)}. {gap}" for gap, sharing in gaps.items()]
    rows = [
        [a["title"], str(len(a["refused"])), f"{len(set().union(*a['missing'].values())):,}"]
        for a in audits
    ]
    header = ("Representation", "Tests refused", "Words missing")
    return Table("What the audits could not measure", header, rows, notes)
