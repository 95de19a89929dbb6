from pathlib import Path

from evenspeak.evaluation.per_bin import score_study
from evenspeak.evaluation.runs import Runs, read_counters
from evenspeak.io.tables import write_frame
from evenspeak.pipeline.job import run_job


def main(
    runs: Runs,
    valid: list[Path],
    test: list[Path],
    swapped: list[Path],
    lexicons: list[Path],
    counts: Path,
    per_bin: Path,
) -> None:
    replies = {"valid": valid, "test": test}
    counted, scored = score_study(runs, replies, read_counters(lexicons), swapped)
    write_frame(counts, counted)
    write_frame(per_bin, scored)


run_job(main)
