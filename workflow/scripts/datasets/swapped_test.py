from pathlib import Path

from evenspeak.corpus._study.swapped_test import write_swapped_test
from evenspeak.pipeline.job import run_job


def main(variant: Path, test: Path, swapped: Path) -> None:
    write_swapped_test(variant, test, swapped)


run_job(main)
