from pathlib import Path

import pyarrow as pa

from evenspeak.pipeline.job import run_job
from evenspeak.reporting.rounds_figure import draw_rounds
from evenspeak.reporting.rows import read_rows
from evenspeak.reporting.style import save_figure
from evenspeak.reporting.subject import Subject
from evenspeak.storage.tables import read_table, write_table


def main(summaries: list[Path], subject: Subject, table: Path, figures: list[Path]) -> None:
    write_table(table, pa.concat_tables(map(read_table, summaries)))
    save_figure(draw_rounds(read_rows(table), subject), figures)


run_job(main)
