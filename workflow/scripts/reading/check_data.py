from pathlib import Path

from evenspeak.corpus._study.sizes import sizes, sizes_text
from evenspeak.corpus.splitting import SplitSettings
from evenspeak.io.atomic import write_text
from evenspeak.pipeline.job import log, run_job


def main(
    tables: list[Path],
    text: Path,
    expected: dict[str, dict[str, float | None]],
    split: SplitSettings,
) -> None:
    """Print the size of each table of dialogues beside the size that is expected."""
    said = sizes_text(list(sizes({table.stem: table for table in tables}, expected, split)))
    write_text(text, said)
    log.info("\n%s", said)


run_job(main)
