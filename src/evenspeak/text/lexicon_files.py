"""Load a lexicon: the bundled one, a reading of gendered_list.tsv, or a user's own file."""

import csv
from pathlib import Path
from typing import Literal

from evenspeak.bundle import bundled
from evenspeak.text.lexicon import Gender, Lexicon

Rows = Literal["all", "no-verbs", "zhao"]


def load_lexicon(name_or_path: str | Path = "core", rows: Rows = "all") -> Lexicon:
    path = bundled("resources/lexicons/core.tsv") if name_or_path == "core" else Path(name_or_path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file, delimiter="\t"))
    if rows == "zhao":
        table = [row for row in table if "gn_glove" in row["source"]]
    last = {row["word"].strip().lower(): row for row in table}
    genders: dict[str, Gender] = {
        word: "female" if row["gender"].lower().startswith("f") else "male"
        for word, row in last.items()
        if rows != "no-verbs" or row["syncategory"] != "verb"
    }
    return Lexicon(path.stem, genders)
