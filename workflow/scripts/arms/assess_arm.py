from pathlib import Path
from typing import Any

from evenspeak._arms.opening import Weights
from evenspeak._arms.quality import assess_arm
from evenspeak._arms.settings import Arm
from evenspeak.pipeline.job import run_job


def main(
    weights: Path | None,
    lexicon: Path | None,
    answers: Path,
    usage: Path | None,
    settings: Arm,
    concurrency: int | None,
    allotment: dict[str, Any],
) -> None:
    source = Weights(weights, lexicon, usage, allotment) if weights and usage else concurrency
    assess_arm(settings, source, answers)


run_job(main)
