"""The training loop: update, validate, keep the best, and stop when patience runs out."""

import logging
import math
import signal
import sys
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from evenspeak.errors import InputError
from evenspeak.models.language_model import LanguageModel
from evenspeak.models.likelihood import label_losses
from evenspeak.models.runtime.hardware import device_of
from evenspeak.models.runtime.progress import progress_bar
from evenspeak.models.training._choosing import choose_updater
from evenspeak.models.training._notices import report_validation
from evenspeak.models.training.data import Dataset, batches, updates_per_epoch
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.snapshots import Snapshots, deferred_termination
from evenspeak.models.training.team import Team
from evenspeak.models.training.updater import Updater

log = logging.getLogger(__name__)

# Reading a loss waits for the GPU. Until then the host prepares batches while the GPU works.
_GPU_UPDATES_AHEAD = 32


@dataclass
class _Progress:
    updates: int = 0
    seconds: float = 0
    recent_losses: list[float] = field(default_factory=list)
    history: list[dict[str, Any]] = field(default_factory=list)
    best_row: int = 0
    best_weights: list[Tensor] = field(default_factory=list)


def _finite(loss: float, update: int) -> float:
    if not math.isfinite(loss):
        raise InputError(
            f"The loss became {loss} at update {update}, so training stopped. Lower "
            "`learning_rate`, raise `warmup_updates`, or set `precision: fp32`."
        )
    return loss


def _read_losses(unread: list[Tensor | float], now: _Progress) -> None:
    for update, loss in enumerate(unread, now.updates - len(unread) + 1):
        now.recent_losses.append(_finite(float(loss), update))
    unread.clear()


def _validate(updater: Updater, valid: Dataset, now: _Progress, epoch: float, rate: float) -> None:
    team = updater.team
    share = valid.examples[team.rank :: team.size]
    loss = team.total(float(label_losses(updater.model, share, updater.precision).sum()))
    loss /= sum(len(example.label) for example in valid.examples)
    perplexity = math.exp(min(_finite(loss, now.updates), 700))
    now.history.append(
        {
            "update": now.updates,
            "epoch": epoch,
            "train_loss": float(np.mean(now.recent_losses)) if now.recent_losses else None,
            "valid_perplexity": perplexity,
            "learning_rate": rate,
            "seconds": now.seconds,
        }
    )
    now.recent_losses = []
    # Row 0 is the base model. It is there for comparison, and is never chosen as the best.
    best = now.history[now.best_row]["valid_perplexity"] if now.best_row else math.inf
    if now.updates and perplexity < best:
        now.best_row, now.best_weights = len(now.history) - 1, updater.copy_weights()


def train(
    model: LanguageModel,
    data: Dataset,
    valid: Dataset,
    settings: TrainingSettings,
    seed: int = 0,
    snapshots: Snapshots | None = None,
    team: Team | None = None,
    name: str = "training",
) -> list[dict[str, Any]]:
    """Train `model`, leave it at its best validation, and return a row for each validation."""
    updater = choose_updater(model, data, settings, team or Team(device_of(model)))
    return _run(updater, data, valid, seed, snapshots, name)


def _run(
    updater: Updater,
    data: Dataset,
    valid: Dataset,
    seed: int,
    snapshots: Snapshots | None,
    name: str,
) -> list[dict[str, Any]]:
    team, settings = updater.team, updater.settings
    per_epoch = updates_per_epoch(data, settings)
    total = settings.total_updates(per_epoch)
    validate_every = max(1, round(settings.validate_every * per_epoch))
    leads = team.rank == 0

    if snapshots and (state := snapshots.load()):
        updater.load_state_dict(state.pop("updater"))
        now = _Progress(**state["progress"])
        log.info("Resuming %s from update %d.", name, now.updates)
    else:
        now = _Progress()
        _validate(updater, valid, now, epoch=0, rate=0)
        if leads:
            report_validation(name, now.history, settings)

    on_gpu = team.device.type == "cuda"
    update, ahead = (updater._launch, _GPU_UPDATES_AHEAD) if on_gpu else (updater.update, 1)
    unread: list[Tensor | float] = []
    upcoming = batches(data, settings, seed, now.updates)
    started = time.monotonic() - now.seconds
    with (
        deferred_termination(leads and snapshots is not None) as told_to_stop,
        progress_bar(name, total, "update", now.updates, shown=leads) as bar,
    ):
        while now.updates < total and len(now.history) - 1 - now.best_row < settings.patience:
            # Dropout is seeded by the update's number, so resuming needs no saved random state.
            draws = np.random.SeedSequence([seed, now.updates, team.rank])
            _seed(int(draws.generate_state(1)[0]), team.device)
            rate = settings.rate_after(now.updates, total)
            unread.append(update(next(upcoming), rate))
            now.updates += 1
            validates = now.updates % validate_every == 0 or now.updates == total
            if validates or len(unread) == ahead:
                _read_losses(unread, now)
            now.seconds = time.monotonic() - started

            if validates:
                _validate(updater, valid, now, now.updates / per_epoch, rate)
                bar.set_postfix(perplexity=now.history[-1]["valid_perplexity"], refresh=False)
                if leads:
                    with bar.external_write_mode(sys.stderr):
                        report_validation(name, now.history, settings)
            bar.update()

            stopping = told_to_stop.is_set()
            if leads and snapshots and (stopping or snapshots.is_due()):
                _read_losses(unread, now)
                state = {"updater": updater.state_dict(), "progress": vars(now)}
                snapshots.save(now.updates, state)
            if stopping:
                log.warning("Stopped at update %d. Run again to go on from there.", now.updates)
                raise SystemExit(128 + signal.SIGTERM)

    updater.set_weights(now.best_weights)
    updater.model.eval()
    return [{**row, "best": index == now.best_row} for index, row in enumerate(now.history)]


def _seed(seed: int, device: torch.device) -> None:
    # Not torch.manual_seed: each call of that also queues work for devices that are absent.
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
