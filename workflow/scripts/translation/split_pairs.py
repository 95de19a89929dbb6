from pathlib import Path

from evenspeak.pipeline.job import run_job
from evenspeak.translation.splitting import PairSplit, split_corpus


def main(
    files: list[Path],
    gender_test: Path | None,
    winomt: Path | None,
    train: Path,
    valid: Path,
    test: Path,
    settings: PairSplit,
) -> None:
    tables = {"train": train, "valid": valid, "test": test}
    split_corpus(files, gender_test, tables, settings, winomt)


run_job(main)
