"""What a training says about itself, so that a run that learns nothing can be stopped early."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from evenspeak.models.training.settings import TrainingSettings

log = logging.getLogger(__name__)

History = Sequence[Mapping[str, Any]]

# A fall in perplexity below this share is no learning.
_LEAST_GAIN = 0.02
# The early warning comes at this validation after the warm-up: half an epoch in, by default.
_EARLY = 2
_REMEDY = (
    "Check `learning_rate`, `warmup_updates` and `decay_gamma`. The target `sweep` compares "
    "learning rates."
)


def _learnt_little(history: History) -> bool:
    before, *after = (row["valid_perplexity"] for row in history)
    return bool(min(after) > (1 - _LEAST_GAIN) * before)


def report_validation(name: str, history: History, settings: TrainingSettings) -> None:
    """Log the last row of `history`, whose first row is the model before training."""
    row = history[-1]
    log.info(
        "%s: update %d, epoch %.2f: validation perplexity %.2f.",
        *(name, row["update"], row["epoch"], row["valid_perplexity"]),
    )
    warmed_up = sum(earlier["update"] > settings.warmup_updates for earlier in history)
    if warmed_up == _EARLY and _learnt_little(history):
        log.warning(
            "Warning: %s has barely lowered perplexity in %d updates, from %.2f to %.2f. It goes "
            "on, but may learn little. %s",
            *(name, row["update"], history[0]["valid_perplexity"], row["valid_perplexity"]),
            _REMEDY,
        )


def report_end(name: str, history: History, settings: TrainingSettings) -> None:
    """Say what a finished training gained, and warn if `max_epochs` cut it short."""
    best = next(index for index, row in enumerate(history) if row["best"])
    before, after = history[0]["valid_perplexity"], history[best]["valid_perplexity"]
    log.info("%s: validation perplexity went from %.1f to %.1f.", name, before, after)
    if _learnt_little(history):
        log.warning(
            "Warning: training barely lowered perplexity, so the model may have learnt little. %s",
            _REMEDY,
        )
    last = history[-1]
    had_patience = len(history) - 1 - best < settings.patience
    if had_patience and last["update"] != settings.max_updates:
        log.warning(
            "Warning: `max_epochs: %g` ended %s before `patience` did. Its best validation was at "
            "epoch %.2f of %.2f, so more epochs may improve it.",
            *(settings.max_epochs, name, history[best]["epoch"], last["epoch"]),
        )
