"""Turn `compile` and `precision` into an updater."""

import logging
from dataclasses import replace

import torch

from evenspeak.models.language_model import LanguageModel
from evenspeak.models.likelihood import tokens_per_pass
from evenspeak.models.runtime.hardware import is_out_of_memory
from evenspeak.models.training._shapes import Shapes
from evenspeak.models.training.data import Dataset
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.team import Team
from evenspeak.models.training.updater import Updater
from evenspeak.models.transformer.model import Transformer

log = logging.getLogger(__name__)

# On an H100, launching bf16's casts for this few examples takes longer than its arithmetic saves.
# docs/performance.md has the measurement.
_SMALL_BATCH, _HOPPER = 20, 9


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
    log.info("Compiling the update, which may take some minutes.")
    try:
        return CompiledUpdater(model, settings, shapes)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
    torch.cuda.empty_cache()
    return "a whole batch does not fit in memory"


def _is_faster_in_fp32(
    model: LanguageModel, settings: TrainingSettings, device: torch.device
) -> bool:
    return (
        isinstance(model, Transformer)
        and settings.batch_size <= _SMALL_BATCH
        and device.type == "cuda"
        and torch.cuda.get_device_capability(device)[0] == _HOPPER
    )


def choose_updater(
    model: LanguageModel, data: Dataset, settings: TrainingSettings, team: Team
) -> Updater:
    if settings.compile:
        found = _compiled(model, data, settings, team)
        if isinstance(found, Updater):
            return found
        log.warning("The update is not compiled, since %s.", found)
    if settings.precision == "auto" and _is_faster_in_fp32(model, settings, team.device):
        settings = replace(settings, precision="fp32")
    return Updater(model, settings, team)
