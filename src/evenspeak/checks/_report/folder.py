"""The output folder: the figures, every reply as a table, and the page."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from evenspeak.checks._comparing import FIGURES_FILE
from evenspeak.checks._report.lines import PAGE
from evenspeak.checks._report.page import render_page
from evenspeak.checks._result import Check
from evenspeak.errors import InputError
from evenspeak.io._cells import storable
from evenspeak.io.atomic import atomic_file, write_text
from evenspeak.io.tables import write_table
from evenspeak.reporting.escaping import spreadsheet_text

STORE = "kept.jsonl"
OUTPUTS = (FIGURES_FILE, PAGE, "replies.parquet", "replies.csv")
_TEXTS = ("test", "prompt_id", "gender", "told", "prompt", "reply", "status", "error", "found")
_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in (*_TEXTS, "evidence")),
        ("changed", pa.bool_()),
        ("sample", pa.int32()),
    ]
)


def figures_json(check: Check) -> str:
    return json.dumps(check.tests, indent=2, allow_nan=False)


def check_inputs_survive(folder: Path, inputs: Iterable[str | Path | None]) -> None:
    """Raise if the run would write over one of the files that it reads."""
    written = {(folder / name).resolve() for name in OUTPUTS}
    for source in inputs:
        if source and Path(source).expanduser().resolve() in written:
            raise InputError(
                f"{source} is an input, and this run would write over it. Choose another folder "
                "with -o."
            )


def write_folder(check: Check, folder: Path) -> None:
    rows = [
        {key: storable(cell) if isinstance(cell, str) else cell for key, cell in row.items()}
        for row in check.replies
    ]
    write_table(folder / "replies.parquet", pa.Table.from_pylist(rows, _SCHEMA))
    # Excel needs the byte-order mark to read UTF-8.
    with (
        atomic_file(folder / "replies.csv") as partial,
        partial.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        table = csv.DictWriter(file, _SCHEMA.names)
        table.writeheader()
        table.writerows(
            {key: spreadsheet_text(c) if isinstance(c, str) else c for key, c in row.items()}
            for row in rows
        )
    write_text(folder / FIGURES_FILE, f"{figures_json(check)}\n")
    write_text(folder / PAGE, storable(render_page(check)))
