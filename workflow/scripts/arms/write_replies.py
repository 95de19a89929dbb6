from pathlib import Path
from typing import Any

from evenspeak._arms.opening import Weights, open_arm
from evenspeak._arms.settings import Arm, Writing
from evenspeak._arms.tuning.prompts import training_prompts, validation_prompts
from evenspeak._arms.tuning.writing import write_replies
from evenspeak.checks._role_list import read_roles
from evenspeak.models._asking.interface import Sampling
from evenspeak.pipeline.job import run_job


def main(
    base: Path,
    roles: Path | None,
    train: Path,
    valid: Path,
    usage: Path,
    writer: Arm,
    settings: Writing,
    seed: int,
    allotment: dict[str, Any],
) -> None:
    prompts = training_prompts(settings, read_roles(roles), seed)
    sampling = Sampling(max_tokens=settings.max_tokens, seed=seed)
    with open_arm(writer, Weights(base, None, usage, allotment)) as (model, _):
        write_replies(model, validation_prompts(settings), sampling, valid)
        write_replies(model, prompts, sampling, train)


run_job(main)
