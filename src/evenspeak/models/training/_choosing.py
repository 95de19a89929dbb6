"""Resolve `compile: auto` and `precision: auto` into the updater that was measured to be fastest.

docs/performance.md has the measurements.
"""

import logging
from dataclasses import replace

import torch

from evenspeak.models.language_model import LanguageModel
from evenspeak.models.likelihood import tokens_per_pass
from evenspeak.models.runtime._graphs import is_measured
from evenspeak.models.runtime.hardware import is_out_of_memory
from evenspeak.models.training._shapes import Shapes
from evenspeak.models.training.data import Dataset, updates_per_epoch
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.team import Team
from evenspeak.models.training.updater import Updater
from evenspeak.models.transformer.model import Transformer

log = logging.getLogger(__name__)

# With fewer updates, compiling takes longer than it saves.
_UPDATES_TO_REPAY = 1500
# Up to this batch size, launching bf16's casts takes longer than its arithmetic saves.
_SMALL_BATCH = 20


def _compiled(
    model: LanguageModel, data: Dataset, settings: TrainingSettings, team: Team
) -> Updater | str:
    """Return a compiled updater, or the reason why there can be none."""
    from evenspeak.models.training._compiled import CompiledUpdater

    if not isinstance(model, Transformer):
        return "only the paper's architecture can be compiled"
    if team.size > 1:
        return "the job has several GPUs"
    shapes = Shapes.plan(data.examples, settings.batch_size)
    if sum(shapes.sizes[-1]) > tokens_per_pass(team.device):
        return "a batch is too large for one pass"
    log.info("Compiling the update, which takes about a minute.")
    try:
        return CompiledUpdater(model, settings, shapes)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
    torch.cuda.empty_cache()
    return "a whole batch does not fit in memory"


def choose_updater(
    model: LanguageModel, data: Dataset, settings: TrainingSettings, team: Team
) -> Updater:
    ours = isinstance(model, Transformer)
    is_long = settings.total_updates(updates_per_epoch(data, settings)) >= _UPDATES_TO_REPAY
    may_gain = settings.compile == "auto" and ours and is_long and team.device.type == "cuda"
    if settings.compile is True or (may_gain and is_measured(team.device)):
        found = _compiled(model, data, settings, team)
        if isinstance(found, Updater):
            return found
        level = logging.WARNING if settings.compile is True else logging.INFO
        log.log(level, "The update is not compiled, since %s.", found)
    elif may_gain and team.size == 1:
        log.info("Try `compile: true` under `training`. It is several times as fast on an H100.")
    is_small = ours and settings.batch_size <= _SMALL_BATCH
    if settings.precision == "auto" and is_small and is_measured(team.device):
        settings = replace(settings, precision="fp32")
    return Updater(model, settings, team)
