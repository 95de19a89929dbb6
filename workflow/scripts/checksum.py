from pathlib import Path

from evenspeak.pipeline.job import run_job
from evenspeak.sources.checksum import record_checksum


def main(file: Path, sha256: str | None, record: Path) -> None:
    record_checksum(file, sha256, record)


run_job(main)
