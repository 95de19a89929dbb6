from pathlib import Path

from evenspeak.evaluation.published import published_table
from evenspeak.pipeline.job import run_job
from evenspeak.storage.tables import read_frame, write_frame


def main(dinan: Path, reproduction: Path, intervals: Path, forced: Path, published: Path) -> None:
    table = published_table(dinan, reproduction, read_frame(intervals), read_frame(forced))
    write_frame(published, table)


run_job(main)
