"""This study's results beside those of the original paper and of its reproduction."""

from pathlib import Path

import pandas as pd

from evenspeak.evaluation._metrics import GOLD, TEST_AND_SWAPPED

_COLUMNS = ["source", "lexicon", "model", "requested", "bin", "metric", "value", "low", "high"]
_DINAN_MODELS = {
    "Gold Lbl": GOLD,
    "Baseline": "baseline",
    "CDA": "cda",
    "Pos. Data": "pos_data",
    "Bias Ctrl": "bias",
    "ALL": "all",
}


def _our_bins(names: pd.Series) -> pd.Series:
    return names.str.lower().str.replace("+", "1", regex=False)


def _dinan(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, sep="\t")
    # Dinan et al.'s Table 10 repeats Table 9's gold and baseline. "ALL F0M+" names a forced token.
    requested = table["model"].str.extract(r"^ALL (F.M.)$", expand=False)
    table = table.assign(
        model=table["model"].mask(requested.notna(), "ALL").map(_DINAN_MODELS),
        requested=_our_bins(requested),
        bin=_our_bins(table["bin"]),
    )
    table = table[table["model"].notna() & ((table["table"] == 9) | requested.notna())]
    # The paper prints a male bias of 0 for labels with no gendered word, which we leave undefined.
    undefined = table[["model", "bin", "metric"]].eq([GOLD, "f0m0", "pct_male_bias"]).all(axis=1)
    return table[~undefined]


def published_table(
    dinan: Path, reproduction: Path, intervals: pd.DataFrame, forced_per_bin: pd.DataFrame
) -> pd.DataFrame:
    """Return the table `published`, with our rows for the models that either paper has."""
    theirs = pd.concat(
        [
            _dinan(dinan).assign(source="dinan2020"),
            pd.read_csv(reproduction, sep="\t").assign(source="reproduction"),
        ]
    )
    split = TEST_AND_SWAPPED if (intervals["split"] == TEST_AND_SWAPPED).any() else "test"
    ours = pd.concat(
        [
            intervals[(intervals["split"] == split) & intervals["model"].isin(theirs["model"])],
            forced_per_bin[forced_per_bin["model"] == "all"],
        ]
    )
    return pd.concat([theirs, ours.assign(source="ours")], ignore_index=True)[_COLUMNS]
