from pathlib import Path

from evenspeak._arms.tuning.texts import cut_texts
from evenspeak.pipeline.job import run_job


def main(replies: list[Path], train: Path, valid: Path) -> None:
    for source, table in zip(replies, (train, valid), strict=True):
        cut_texts(source, table)


run_job(main)
