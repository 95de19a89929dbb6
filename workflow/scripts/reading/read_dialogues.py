from dataclasses import replace
from pathlib import Path

from evenspeak.corpus.reading.collect import ExpectedSize, ReadingSettings, collect_dialogues
from evenspeak.pipeline.job import run_job


def main(
    files: list[Path],
    dialogues: Path,
    settings: ReadingSettings,
    expect: ExpectedSize,
    prefix: str = "",
) -> None:
    """Read files of any format into one table of dialogues."""
    collect_dialogues(files, dialogues, replace(settings, expect=expect), prefix)


run_job(main)
