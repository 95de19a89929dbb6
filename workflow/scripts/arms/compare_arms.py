from itertools import islice
from pathlib import Path

from evenspeak._arms.choosing import recommend
from evenspeak._arms.comparing import Run, compare_arms
from evenspeak.cost.pricing import Tariff
from evenspeak.io.tables import write_table
from evenspeak.pipeline.job import run_job


def main(
    figures: list[Path],
    answers: list[Path],
    usage: list[Path],
    arms: Path,
    recommendation: Path,
    jobs: dict[str, int],
    margins: dict[str, float],
    tariff: Tariff,
) -> None:
    """`jobs` says how many of the `usage` tables belong to each arm in turn."""
    tables = iter(usage)
    runs = {
        arm: Run(own_figures, own_answers, list(islice(tables, jobs[arm])))
        for arm, own_figures, own_answers in zip(jobs, figures, answers, strict=True)
    }
    table = compare_arms(runs, tariff)
    write_table(arms, table)
    choice = recommend(table, margins, lambda one, other: runs[one].change_in("roles", runs[other]))
    write_table(recommendation, choice)


run_job(main)
