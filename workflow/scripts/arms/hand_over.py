import shutil
from pathlib import Path

from evenspeak._arms.choosing import by_arm
from evenspeak._arms.report.card import model_card
from evenspeak._arms.settings import Described
from evenspeak.io.atomic import atomic_folder, write_text
from evenspeak.io.tables import read_table
from evenspeak.models.checkpoint import read_record
from evenspeak.pipeline.job import run_job


def main(
    arms: Path, recommendation: Path, weights: Path, folder: Path, arm: str, study: Described
) -> None:
    (choice,) = (row for row in read_table(recommendation).to_pylist() if row["model"] == arm)
    card = model_card(study, by_arm(read_table(arms)), choice, read_record(weights), folder)
    with atomic_folder(folder) as partial:
        shutil.copytree(weights, partial, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        write_text(partial / "README.md", card)


run_job(main)
