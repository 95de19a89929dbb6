from pathlib import Path

from evenspeak.models.classifier import Classifier, classify_replies
from evenspeak.pipeline.job import run_job
from evenspeak.storage.tables import write_table


def main(replies: list[Path], classifier: Classifier, threads: int, scores: Path) -> None:
    write_table(scores, classify_replies(replies, classifier, threads))


run_job(main)
