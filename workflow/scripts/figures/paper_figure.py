from pathlib import Path

from evenspeak.pipeline.job import run_job
from evenspeak.reporting.figures.paper import draw_paper_figure
from evenspeak.reporting.figures.style import save_figure
from evenspeak.reporting.rows import read_rows
from evenspeak.reporting.scores import Scores
from evenspeak.reporting.subject import Subject


def main(
    number: int,
    intervals: Path,
    references: Path,
    subject: Subject,
    colours: dict[str, str],
    png: Path,
    pdf: Path,
    narrow: Path,
) -> None:
    """Draw one of Figures 1-5."""
    subject = subject._as_in_the_paper()
    scores = Scores(read_rows(intervals), subject.split, subject.lexicon, read_rows(references))
    save_figure(draw_paper_figure(number, scores, subject, colours), [png, pdf])
    save_figure(draw_paper_figure(number, scores, subject, colours, narrow=True), [narrow])


run_job(main)
