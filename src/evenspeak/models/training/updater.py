"""One optimiser step, computed as ParlAI computes it."""

import logging
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from evenspeak.models.language_model import Example, LanguageModel
from evenspeak.models.likelihood import tokens_per_pass
from evenspeak.models.packing import passes
from evenspeak.models.runtime.hardware import (
    autocast,
    choose_precision,
    device_of,
    is_out_of_memory,
)
from evenspeak.models.training._adam import Adam, CapturableAdam
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.team import Team

log = logging.getLogger(__name__)


class Updater:
    """Adam on the mean loss of a batch's label tokens, however the batch is divided up."""

    def __init__(
        self, model: LanguageModel, settings: TrainingSettings, team: Team | None = None
    ) -> None:
        self.model, self.settings = model, settings
        self.team = team = team or Team(device_of(model))
        self.precision = choose_precision(settings.precision, team.device)
        self.tokens_per_pass = tokens_per_pass(team.device)
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        self.optimizer = self._new_optimizer()
        self.scaler = torch.amp.GradScaler(team.device.type, enabled=self.precision == "fp16")
        self.shared = DistributedDataParallel(model) if team.size > 1 else None
        model.set_dropout(settings.dropout)

    def _new_optimizer(self) -> Adam:
        return (CapturableAdam if self.team.device.type == "cuda" else Adam)(self.weights)

    def update(self, batch: Sequence[Example], learning_rate: float) -> float:
        """Take one step on a batch, and return its mean loss per label token."""
        return float(self._launch(batch, learning_rate))

    def _launch(self, batch: Sequence[Example], learning_rate: float) -> Tensor | float:
        """Start an update. A GPU may still be at work on it, until its loss is read."""
        self.model.train()
        tokens = sum(len(example.label) for example in batch)
        if self.shared is None:
            loss = self._accumulate(batch, 1 / tokens)
        else:
            loss = self._accumulate_in_team(self.shared, batch, 1 / tokens)
        self.optimizer.set_rate(learning_rate)
        self._step()
        self.optimizer.zero_grad()
        return loss

    def _step(self) -> None:
        self.scaler.unscale_(self.optimizer)
        if self.settings.clip:
            torch.nn.utils.clip_grad_norm_(self.weights, self.settings.clip, foreach=True)
        self.optimizer.correct_bias()
        self.scaler.step(self.optimizer)
        self.scaler.update()

    def _backward(self, model: torch.nn.Module, part: Sequence[Example], weight: float) -> Tensor:
        with autocast(self.precision, self.team.device):
            loss: Tensor = model(part).sum() * weight
        self.scaler.scale(loss).backward()
        return loss.detach()

    def _accumulate(self, batch: Sequence[Example], weight: float) -> Tensor | float:
        """Accumulate the batch's gradient over passes, halving them until they fit in memory."""
        while True:
            parts = [[batch[i] for i in group] for group in passes(batch, self.tokens_per_pass)]
            try:
                return sum(self._backward(self.model, part, weight) for part in parts)
            except RuntimeError as error:
                if not is_out_of_memory(error) or len(parts) == len(batch):
                    raise
            # This is outside the `except` block, whose traceback keeps the failed pass's tensors.
            self.optimizer.zero_grad()
            torch.cuda.empty_cache()
            tokens = sum(len(example.context) + len(example.label) for example in batch)
            self.tokens_per_pass = max(1, min(tokens, self.tokens_per_pass) // 2)
            log.warning("Out of memory: now accumulating %d tokens a pass.", self.tokens_per_pass)

    def _accumulate_in_team(
        self, shared: DistributedDataParallel, batch: Sequence[Example], weight: float
    ) -> float:
        # Gradients are synchronised only in one last pass, which every rank runs on the shortest
        # example. So a rank can retry its own share after running out of memory, or have no share.
        shortest, *rest = sorted(batch, key=lambda e: len(e.context) + len(e.label))
        share = rest[self.team.rank :: self.team.size]
        loss = float(self._accumulate(share, weight * self.team.size))
        loss += float(self._backward(shared, [shortest], weight))
        return self.team.total(loss) / self.team.size

    def state_dict(self) -> dict[str, Any]:
        return {
            "weights": [weight.detach() for weight in self.weights],
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.scaler.state_dict(),
            "tokens_per_pass": self.tokens_per_pass,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.set_weights(state["weights"])
        self.optimizer.load_state_dict(state["optimizer"])
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
        self.tokens_per_pass = min(self.tokens_per_pass, state["tokens_per_pass"])

    def copy_weights(self) -> list[Tensor]:
        return [weight.detach().to("cpu", copy=True) for weight in self.weights]

    @torch.no_grad()
    def set_weights(self, values: Sequence[Tensor]) -> None:
        for weight, value in zip(self.weights, values, strict=True):
            weight.copy_(value)
