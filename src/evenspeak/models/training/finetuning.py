"""Fine-tune a base model on tables of examples, and write the best checkpoint."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch

from evenspeak.io.atomic import atomic_folder
from evenspeak.io.tables import read_table
from evenspeak.models.checkpoint import read_record, write_record
from evenspeak.models.loading import load_model
from evenspeak.models.runtime.job import Workplace
from evenspeak.models.training._choosing import choose_updater
from evenspeak.models.training._notices import report_end
from evenspeak.models.training.data import load_dataset
from evenspeak.models.training.loop import _run
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.snapshots import Snapshots
from evenspeak.models.training.team import Team, run_team


@dataclass(frozen=True)
class Finetune:
    """One training: `base` and `checkpoint` are folders, `train` and `valid` tables of examples."""

    base: Path
    train: Path
    valid: Path
    checkpoint: Path
    settings: TrainingSettings
    seed: int = 0
    lexicon: Path | None = None
    trust_remote_code: bool = False


def describe(
    folder: Path, task: Finetune, history: Sequence[Mapping[str, Any]], **facts: Any
) -> None:
    """Write a checkpoint's record, history and lexicon, and warn if the training did little."""
    controls: pa.ChunkedArray = read_table(task.train, ["control"])["control"]
    record = {
        "family": read_record(task.base).get("family", "transformer"),
        "seed": task.seed,
        "control": controls.null_count < len(controls),
        "lexicon": task.lexicon and task.lexicon.stem,
        "training": asdict(task.settings),
        **facts,
    }
    write_record(folder, record, history)
    if task.lexicon:
        shutil.copyfile(task.lexicon, folder / "lexicon.tsv")
    report_end(str(task.checkpoint), history, task.settings)


def _finetune_on(task: Finetune, place: Workplace, team: Team) -> None:
    settings = task.settings
    model = load_model(task.base, task.trust_remote_code)
    parameters = sum(weight.numel() for weight in model.parameters())
    if settings.lora_rank:
        torch.manual_seed(task.seed)
        model.add_lora(settings.lora_rank)
    data = load_dataset(model, task.train, settings)
    # Validate with the same balance of bins as in training. Otherwise the best checkpoint would be
    # one that has not learnt the rare bins.
    valid = load_dataset(
        model, task.valid, settings, settings.max_valid_examples, settings.balance_bins
    )
    snapshots = Snapshots(place.folder, place.checkpoint_minutes)
    model.to(team.device)
    updater = choose_updater(model, data, settings, team)
    history = _run(updater, data, valid, task.seed, snapshots, place.name)
    if team.rank == 0:
        with atomic_folder(task.checkpoint) as folder:
            model.save(folder)
            describe(
                folder,
                task,
                history,
                engine="evenspeak",
                parameters=parameters,
                precision=updater.precision,
            )


def finetune(task: Finetune, place: Workplace) -> None:
    """Run `task` on the workplace's devices, from its last checkpoint if there is one."""
    run_team(partial(_finetune_on, task, place), place.devices)
