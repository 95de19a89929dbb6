from pathlib import Path

from evenspeak._arms.settings import Tuning
from evenspeak._arms.tuning.learning import SelfCda, tune
from evenspeak.models.runtime.job import Allotment, open_workplace
from evenspeak.pipeline.job import run_job


def main(
    base: Path,
    train: Path,
    valid: Path,
    checkpoint: Path,
    usage: Path,
    settings: Tuning,
    seed: int,
    trust_remote_code: bool,
    allotment: Allotment,
    code: list[Path],
) -> None:
    with open_workplace(allotment, usage, [base, train, valid, *code], settings, seed) as place:
        tune(SelfCda(base, train, valid, checkpoint, settings, seed, trust_remote_code), place)


# The processes of a multi-GPU job import this file again.
if __name__ == "__main__":
    run_job(main)
