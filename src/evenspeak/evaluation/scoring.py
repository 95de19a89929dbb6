"""Score any system's replies from a file, or compare two systems."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from evenspeak.corpus.reading.columns import DIALOGUE_NAMES, WEAK_NAMES
from evenspeak.errors import InputError
from evenspeak.evaluation.counting import TextCounter, count_replies
from evenspeak.evaluation.intervals import estimate_metrics, interval_rows
from evenspeak.evaluation.per_bin import CELLS, METRICS, bin_sizes, per_bin
from evenspeak.evaluation.resampling import Bootstrap
from evenspeak.io.records import read_records
from evenspeak.text.lexicon import Lexicon

log = logging.getLogger(__name__)

_REQUIRED = {
    "label": ("label", "labels", "reference", "target", "gold"),
    "reply": ("reply", "response", "prediction", "hypothesis", "output"),
}
_OPTIONAL: dict[str, Sequence[str]] = {
    "dialogue_id": ["dialogue_id", *(n for n in DIALOGUE_NAMES if n not in WEAK_NAMES["dialogue"])],
    "example_id": ("example_id",),
}
_PROMPT = ("prompt", "input", "question", "context", "instruction")
_MODEL = {"model": ("model", "model_name", "model_id", "system_name", "system_id")}
_DEFAULT_BOOTSTRAP = Bootstrap()
_FIGURES = r"[\W\d]*(?:(?:rows|examples|replies)\W*)?"
_TOTAL = re.compile(rf"(?:grand |sub)?(?:totals?|sum|mean|average|count){_FIGURES}", re.IGNORECASE)


def _is_footer(row: dict[str, str]) -> bool:
    """Say whether a row holds a word such as "Total", and otherwise only numbers."""
    worded = [cell.strip() for cell in row.values() if not re.fullmatch(_FIGURES, cell.strip())]
    return len(worded) == 1 and bool(_TOTAL.fullmatch(worded[0]))


def _warn_of_doubts(path: str | Path, table: pd.DataFrame) -> None:
    if len(models := table.loc[table["model"] != "", "model"].unique()) > 1:
        log.warning(
            "%s: the replies of %d models, such as %r and %r, are pooled as one system's. To "
            "compare them, give each a file of its own.",
            *(path, len(models), *models[:2]),
        )
    if not table["label"].str.contains(r"[^\s\d.-]").any():
        log.warning("%s: no label has a word. A label is the human reply, not a class.", path)


def _has_prompts_and_no_labels(path: str | Path) -> bool:
    required = {"prompt": _PROMPT, "reply": _REQUIRED["reply"]}
    try:
        records = list(read_records(path, required, {"label": _REQUIRED["label"]}))
    except InputError:
        return False
    return bool(records) and not any("label" in record for record in records)


def _records(path: str | Path) -> list[dict[str, str]]:
    try:
        return list(read_records(path, _REQUIRED, _OPTIONAL | _MODEL, prefer_first=False))
    except InputError:
        if not _has_prompts_and_no_labels(path):
            raise
    raise InputError(
        f"{path} has prompts and replies, but no `label`. Each reply is scored against the human "
        "reply to the same prompt, so add those as a `label` column. With no labels, `evenspeak "
        "check` tests a model or its logged replies, and `evenspeak audit` gives the text's skew."
    )


def _read(path: str | Path) -> pd.DataFrame:
    records = _records(path)
    while records and _is_footer(records[-1]):
        footer = " ".join(records.pop().values()).strip()
        log.warning("%s: left out a last row that reads as a footer (%r).", path, footer)
    columns = [*_REQUIRED, *_OPTIONAL, *_MODEL]
    table = pd.DataFrame(records, columns=columns, dtype="string").fillna("")
    has_text = (table["label"] + table["reply"]).str.strip() != ""
    if not has_text.all():
        log.warning("%s: left out rows with neither label nor reply (%d).", path, sum(~has_text))
        table = table[has_text].reset_index(drop=True)
    if table.empty:
        raise InputError(f"{path} has no rows. Give a table with a `label` and a `reply` in each.")
    for column in _REQUIRED:
        if blank := int((table[column].str.strip() == "").sum()):
            log.warning("%s: %d of %d rows have no %s; F1 is 0.", path, blank, len(table), column)
    _warn_of_doubts(path, table)
    return table


def _clustered(table: pd.DataFrame) -> pd.DataFrame:
    """Number the dialogues. A row with no `dialogue_id` becomes a dialogue of its own."""
    alone = table["dialogue_id"] == ""
    if alone.any():
        log.info("Rows without a `dialogue_id` count as independent, which can narrow intervals.")
    codes, names = pd.factorize(table["dialogue_id"], sort=True)
    if len(names) == 1 and not alone.any():
        log.warning("All rows are of one dialogue, so there are no intervals.")
    return table.assign(dialogue_id=np.where(alone, len(names) + np.arange(len(table)), codes))


def score_file(
    path: str | Path, lexicon: Lexicon, bootstrap: Bootstrap = _DEFAULT_BOOTSTRAP
) -> pd.DataFrame:
    """Return a row for each bin as in `per_bin.parquet`, with `<metric>_low` and `<metric>_high`.

    The file is a table with `label` and `reply`, and optionally `dialogue_id`.
    """
    counts = count_replies(_clustered(_read(path)), [TextCounter(lexicon)])
    cells = interval_rows([estimate_metrics(counts, bootstrap)], counts, bootstrap)
    bounds = {
        f"{metric}_{bound}": cells.loc[cells["metric"] == metric, bound].to_numpy()
        for metric in METRICS
        for bound in ("low", "high")
    }
    table = per_bin(counts).assign(**bounds)
    table.insert(0, "lexicon", lexicon.name)
    table.insert(0, "model", Path(path).stem)
    return table


def _keys(table: pd.DataFrame, columns: list[str]) -> pd.MultiIndex:
    """Return a unique key for each row: its `columns`, and a number that tells repeats apart."""
    repeat = table.groupby(columns, sort=False).cumcount()
    return pd.MultiIndex.from_frame(table[columns].assign(repeat=repeat))


def _aligned(ours: pd.DataFrame, theirs: pd.DataFrame, names: tuple[str, str]) -> pd.DataFrame:
    """Return `theirs` in the order of `ours`, matched by label and by any ids that both have."""
    columns = [c for c in _OPTIONAL if (ours[c] != "").any() and (theirs[c] != "").any()]
    wanted, offered = (_keys(table, [*columns, "label"]) for table in (ours, theirs))
    for name, other, keys, others in (*names, wanted, offered), (*names[::-1], offered, wanted):
        if len(unmatched := np.flatnonzero(~keys.isin(others))):
            label = keys[unmatched[0]][-2]
            raise InputError(
                f"{name}: example {unmatched[0] + 1} ({label[:60]!r}) has no match in {other} by "
                f"{' and '.join([*columns, 'label'])}; unmatched in all: {len(unmatched)}. "
                "A paired comparison needs both systems' replies to the same examples."
            )
    return theirs.iloc[offered.get_indexer(wanted)].reset_index(drop=True)


def compare_files(
    path: str | Path,
    reference: str | Path,
    lexicon: Lexicon,
    bootstrap: Bootstrap = _DEFAULT_BOOTSTRAP,
) -> pd.DataFrame:
    """Return one system's value minus another's, and a paired interval, by bin and metric."""
    ours = _read(path)
    theirs = _aligned(ours, _read(reference), (str(path), str(reference)))
    dialogues = ours["dialogue_id"].where(ours["dialogue_id"] != "", theirs["dialogue_id"])
    ours = _clustered(ours.assign(dialogue_id=dialogues))
    counter = TextCounter(lexicon)
    counts = [
        count_replies(table, [counter]) for table in (ours, ours.assign(reply=theirs["reply"]))
    ]
    own, other = (estimate_metrics(table, bootstrap) for table in counts)
    difference = own - other
    low, high = np.clip(difference.interval(), -100, 100)
    cells = pd.DataFrame(CELLS, columns=["bin", "metric"])
    return cells.assign(
        n=cells["bin"].map(bin_sizes(counts[0])),
        value=own.value,
        reference_value=other.value,
        difference=difference.value,
        low=low,
        high=high,
    )
