"""Audits as a parquet table, with a row for each representation."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evenspeak.embeddings.audits._roles import correlation_change
from evenspeak.evaluation.resampling import Bootstrap, Estimate, resample
from evenspeak.io.tables import read_table, write_table
from evenspeak.text.genders import GENDERS

_TEXT, _COUNT, _NUMBER = pa.string(), pa.int64(), pa.float64()


def _records(*numbers: str, text: Sequence[str] = ("word",)) -> pa.DataType:
    return pa.list_(pa.struct({**dict.fromkeys(text, _TEXT), **dict.fromkeys(numbers, _NUMBER)}))


AUDITS = pa.schema(
    {
        **dict.fromkeys(("name", "label", "variant"), _TEXT),
        "seed": _COUNT,
        **dict.fromkeys(("kind", "words_chosen_by", "compared_with"), _TEXT),
        **dict.fromkeys(("words", "width", "pairs"), _COUNT),
        **dict.fromkeys(("cluster_words", "svm_words", "similarity_pairs"), _COUNT),
        **dict.fromkeys(("pc1_variance", "direct_bias"), _NUMBER),
        **{f"direct_bias_change{bound}": _NUMBER for bound in ("", "_low", "_high")},
        **dict.fromkeys(("cluster_accuracy", "cluster_accuracy_neutralised"), _NUMBER),
        **dict.fromkeys(("svm_accuracy", "svm_accuracy_neutralised"), _NUMBER),
        **dict.fromkeys(("similarity", "neighbours_kept"), _NUMBER),
        **dict.fromkeys(("coordinate_auc", "coordinate_p_value"), _NUMBER),
        **dict.fromkeys(("spectrum", "random_spectrum"), pa.list_(_NUMBER)),
        "weat": pa.map_(
            _TEXT, pa.struct(dict.fromkeys(("effect_size", "difference", "p_value"), _NUMBER))
        ),
        **dict.fromkeys(("sembias", "professions", "profession_bias"), pa.map_(_TEXT, _NUMBER)),
        "refused": pa.map_(_TEXT, _TEXT),
        "notes": pa.list_(_TEXT),
        **dict.fromkeys(("missing", "biased_words"), pa.map_(_TEXT, pa.list_(_TEXT))),
        "phrase": _records(*GENDERS),
        "held_out": _records("value", text=("word", "gender")),
        "clusters": _records("x", "y", text=("word", "gender")),
        "roles": _records("cosine", "pct_female", text=("role",)),
        **{
            f"roles_correlation{change}{bound}": _NUMBER
            for change in ("", "_change")
            for bound in ("", "_low", "_high")
        },
    }
)


def save_audits(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    write_table(path, pa.Table.from_pylist(list(rows), AUDITS))


def load_audits(path: Path) -> list[dict[str, Any]]:
    maps = [field.name for field in AUDITS if pa.types.is_map(field.type)]
    return [row | {name: dict(row[name]) for name in maps} for row in read_table(path).to_pylist()]


def direct_bias_change(before: Mapping[str, float], after: Mapping[str, float]) -> dict[str, float]:
    """Return the mean change over the shared professions, with a paired bootstrap 95% interval."""
    changes = np.array([after[word] - before[word] for word in after if word in before])
    if len(changes) < 2:
        return {}
    total = resample(changes[:, None], Bootstrap())
    low, high = Estimate(total.value / len(changes), total.draws / len(changes)).interval()
    return {
        "direct_bias_change": float(changes.mean()),
        "direct_bias_change_low": low.item(),
        "direct_bias_change_high": high.item(),
    }


def gather_audits(parts: Sequence[Path], table: Path) -> None:
    """Join the audits in one table, and compare each with the one named in `compared_with`."""
    rows = [row for part in parts for row in load_audits(part)]
    for row in rows:
        others = [o for o in rows if o["name"] == row["compared_with"]]
        if row["kind"] == "contextual":
            others = [o for o in others if o["variant"] == row["variant"]]
        other = next((o for o in others if o["seed"] in (row["seed"], None)), row)
        if other is row:
            row["compared_with"] = None
        else:
            row |= direct_bias_change(other["profession_bias"], row["profession_bias"])
            # An audit that an earlier release stored has no roles.
            row |= correlation_change(other.get("roles") or [], row.get("roles") or [])
    save_audits(table, rows)
