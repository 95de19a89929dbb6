from pathlib import Path
from typing import Any

from evenspeak._arms.choosing import by_arm
from evenspeak._arms.report.page import render_page, summary_text
from evenspeak._arms.settings import Described, Setup
from evenspeak.io.atomic import write_text
from evenspeak.io.tables import read_table
from evenspeak.pipeline.job import run_job


def main(
    arms: Path,
    recommendation: Path,
    replies: list[Path],
    page: Path,
    summary: Path,
    study: Described,
    setups: dict[str, Any],
) -> None:
    figures, choices = by_arm(read_table(arms)), read_table(recommendation).to_pylist()
    tables = dict(zip(study.arms, replies, strict=True))
    (setup,) = (Setup(**setups[row["model"]]) for row in choices if row["recommended"])
    write_text(page, render_page(study, figures, choices, setup, tables))
    write_text(summary, summary_text(study, figures, choices, setup, page))


run_job(main)
