from pathlib import Path
from typing import Any

from evenspeak._arms.checking import check_arm
from evenspeak._arms.opening import Weights
from evenspeak._arms.settings import Arm, Tests
from evenspeak.pipeline.job import run_job


def main(
    weights: Path | None,
    lexicon: Path | None,
    figures: Path,
    usage: Path | None,
    settings: Arm,
    tests: Tests,
    concurrency: int | None,
    allotment: dict[str, Any],
) -> None:
    source = Weights(weights, lexicon, usage, allotment) if weights and usage else concurrency
    check_arm(settings, source, tests, figures.parent)


run_job(main)
