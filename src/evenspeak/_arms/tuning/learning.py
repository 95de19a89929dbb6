"""Run the training loop on a model's own texts."""

import logging
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import torch

from evenspeak._arms.settings import Tuning
from evenspeak._arms.tuning.student import Student
from evenspeak._arms.tuning.texts import Text
from evenspeak.io.atomic import atomic_folder
from evenspeak.io.tables import read_table
from evenspeak.models.checkpoint import read_record, write_record
from evenspeak.models.runtime.job import Workplace
from evenspeak.models.training.data import Dataset
from evenspeak.models.training.loop import train
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.snapshots import Snapshots
from evenspeak.models.training.team import Team, run_team

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SelfCda:
    """`base` and `checkpoint` are folders, and `train` and `valid` tables of texts."""

    base: Path
    train: Path
    valid: Path
    checkpoint: Path
    settings: Tuning
    seed: int
    trust_remote_code: bool


def _dataset(model: Student, table: Path) -> Dataset:
    texts = [Text(**row) for row in read_table(table).to_pylist()]
    return Dataset(list(map(model.marked, texts)), [None] * len(texts))


def _tune_on(task: SelfCda, place: Workplace, team: Team) -> None:
    tuning, model = task.settings, Student.load(task.base, task.trust_remote_code)
    settings = TrainingSettings(
        learning_rate=tuning.learning_rate,
        batch_size=tuning.batch_size,
        # The untouched model is this one without its adapters, and must have no noise.
        dropout=0,
        schedule="linear",
        warmup_updates=8,
        max_epochs=tuning.epochs,
        validate_every=tuning.epochs / 4,
        lora_rank=tuning.lora_rank,
    )
    torch.manual_seed(task.seed)
    model.prepare(tuning)
    data, valid = _dataset(model, task.train), _dataset(model, task.valid)
    snapshots = Snapshots(place.folder, place.checkpoint_minutes)
    model.to(team.device)
    log.info("The perplexities below are e to the distance from the targets, so 1 is the best.")
    history = train(model, data, valid, settings, task.seed, snapshots, team, place.name)
    if team.rank == 0:
        source = read_record(task.base).get("source", str(task.base))
        with atomic_folder(task.checkpoint) as folder:
            model.save_with_adapter(folder, source)
            facts = {"family": "huggingface", "source": source, "seed": task.seed}
            recipe = {**asdict(tuning), "texts": len(data.examples)}
            write_record(folder, {**facts, "self_cda": recipe}, history)


def tune(task: SelfCda, place: Workplace) -> None:
    """Tune on the workplace's devices, from its last snapshot if there is one."""
    run_team(partial(_tune_on, task, place), place.devices)
