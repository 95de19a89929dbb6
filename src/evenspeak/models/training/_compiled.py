"""The update as two CUDA graphs: the gradient, for each shape of batch, and the optimiser's step.

A batch of the paper's size takes a GPU far less time than Python needs to launch its kernels.
"""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from evenspeak.models.language_model import Example
from evenspeak.models.runtime._graphs import Recorder, gist, pinned
from evenspeak.models.runtime.hardware import autocast, is_out_of_memory
from evenspeak.models.training._adam import CapturableAdam
from evenspeak.models.training._fixed_loss import Parts, fixed_loss
from evenspeak.models.training._shapes import Shape, Shapes
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.updater import Updater
from evenspeak.models.transformer.model import Transformer

log = logging.getLogger(__name__)


class CompiledUpdater(Updater):
    """Takes batches of the examples that `shapes` was planned for."""

    model: Transformer
    optimizer: CapturableAdam

    def __init__(self, model: Transformer, settings: TrainingSettings, shapes: Shapes) -> None:
        super().__init__(model, settings)
        self.shapes, device = shapes, self.team.device
        self._gradients = [torch.zeros_like(weight) for weight in self.weights]
        self._loss = torch.zeros((), device=device)
        self._recorder = Recorder(device)
        self._replay_step: Callable[[], None] | None = None
        end = np.array([model.end_id], np.int32)
        self._inputs = {
            shape: torch.as_tensor(shapes.pack([Example(end, end)], shape), device=device)
            for shape in shapes.sizes
        }
        model.train()
        self._compile(shapes.sizes[len(shapes.sizes) // 2])
        self._replays = {shape: self._record(shape) for shape in reversed(shapes.sizes)}

    def _new_optimizer(self) -> CapturableAdam:
        return CapturableAdam(self.weights)

    def _compile(self, typical: Shape) -> None:
        self._parts = Parts().compiled()
        try:
            self._recorder.rehearse(partial(self._find_gradient, self._inputs[typical], typical))
        # A missing C compiler, a missing Triton and too old a card each raise a class of their own.
        except Exception as error:
            if is_out_of_memory(error):
                raise
            self._parts = Parts()
            log.warning(
                "torch.compile does not work here, so training goes on without it, more slowly. "
                "It needs a C++ compiler, and on a GPU also Triton and a card no older than a "
                "V100. It said: %s",
                gist(error),
            )

    def _record(self, shape: Shape) -> Callable[[], None]:
        find_gradient = partial(self._find_gradient, self._inputs[shape], shape)
        if self.team.device.type == "cuda":
            self._recorder.rehearse(find_gradient)
        return self._recorder.record(find_gradient)

    def _find_gradient(self, packed: Tensor, shape: Shape) -> None:
        with autocast(self.precision, self.team.device):
            loss = fixed_loss(self._parts, self.model, *self.shapes.unpack(packed, shape))
        found = torch.autograd.grad(self.scaler.scale(loss), self.weights)
        torch._foreach_copy_(self._gradients, list(found))
        self._loss.copy_(loss.detach())

    def _launch(self, batch: Sequence[Example], learning_rate: float) -> Tensor:
        self.model.train()
        shape, device = self.shapes.fit(batch), self.team.device
        packed = pinned(self.shapes.pack(batch, shape), device)
        if shape in self._replays:
            self._inputs[shape].copy_(packed, non_blocking=True)
            self._replays[shape]()
        else:
            self._find_gradient(packed.to(device, non_blocking=True), shape)
        self.optimizer.set_rate(learning_rate)
        if self._replay_step:
            self._replay_step()
        else:
            for weight, gradient in zip(self.weights, self._gradients, strict=True):
                weight.grad = gradient
            self._recorder.rehearse(self._step)
            with self.optimizer.being_recorded():
                self._replay_step = self._recorder.record(self._step)
        return self._loss.clone()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        # The recorded step would go on with the moments that were just replaced.
        self._replay_step = None
