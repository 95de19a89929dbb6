from pathlib import Path

from evenspeak.pipeline.job import run_job
from evenspeak.sources.archive import extract


def main(archive: Path, member: str, file: Path) -> None:
    extract(archive, member, file)


run_job(main)
