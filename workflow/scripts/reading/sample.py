from pathlib import Path

from evenspeak.corpus._study.sample import sample_dialogues
from evenspeak.pipeline.job import run_job


def main(whole: Path, sample: Path, size: int, seed: int) -> None:
    sample_dialogues(whole, sample, size, seed)


run_job(main)
