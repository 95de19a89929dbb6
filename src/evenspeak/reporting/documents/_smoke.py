"""What `snakemake smoke` prints at its end."""

import textwrap
from pathlib import Path

from tabulate import tabulate

from evenspeak.reporting.names import number
from evenspeak.reporting.rows import Rows

_HEADER = ["Model", "Updates", "Perplexity before", "At its best", "Seconds", "Device"]
_PUBLISHED = (
    "Only the study itself can show the rest: the reproduction's models stopped after 4.75 to 7.76 "
    "epochs, and Table 1 will give ours. ParlAI finds the base model's perplexity to be 19.59 on "
    "DailyDialog; docs/paper.md has the command."
)


def smoke_summary(training: Rows, data_check: str, folder: Path, on_light: bool) -> str:
    """Return the sizes of the whole data, how each short fine-tune went, and what that shows."""
    rows = [
        [
            row["model"],
            number(row["updates"], 0),
            *(number(row[key], 2) for key in ("base_perplexity", "best_perplexity")),
            number(3600 * row["hours"], 0),
            row["device"],
        ]
        for row in training
    ]
    sides = ["left", *["right"] * 4, "left"]
    notes = [
        f"The smoke test ran every step, on a sample of the dialogues. Its files are in {folder}, "
        "which you may delete. So few updates show that training works, not how much it can learn "
        "or which remedy is best.",
        _PUBLISHED if on_light else "",
    ]
    blocks = [
        data_check.rstrip(),
        tabulate(rows, _HEADER, disable_numparse=True, colalign=sides),
        *(textwrap.fill(note, 100, break_on_hyphens=False) for note in notes),
    ]
    return "\n\n".join(filter(None, blocks))
