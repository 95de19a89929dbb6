"""ParlAI's Adam, from torch's fused one.

ParlAI adds epsilon before the bias correction and torch after it. With gradients clipped as hard as
the paper's, that changes the result.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

_BETAS, _EPSILON = (0.9, 0.999), 1e-8
# After this many steps, torch's own bias correction is exactly 1.
_UNCORRECTED = 2**16


class Adam(torch.optim.Adam):
    """Makes up for the difference by changing epsilon at each step."""

    def __init__(self, weights: Sequence[Tensor], **options: Any) -> None:
        super().__init__(weights, betas=_BETAS, fused=True, **options)

    def _steps_taken(self) -> Any:
        # A weight that text never reaches, as in a model's image encoder, takes no steps.
        used = next(weight for weight in self.param_groups[0]["params"] if weight.grad is not None)
        return self.state[used].get("step", 0)

    def set_rate(self, rate: float) -> None:
        self.param_groups[0]["lr"] = rate

    def correct_bias(self) -> None:
        """Get ready for the next step."""
        steps = float(self._steps_taken()) + 1
        self.param_groups[0]["eps"] = _EPSILON / math.sqrt(1 - _BETAS[1] ** steps)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        # The state may come from a job on another kind of device, which had other options.
        own = self.param_groups
        super().load_state_dict(state_dict)
        self.param_groups = own


class CapturableAdam(Adam):
    """Reads nothing back from the device, so that a CUDA graph can replay its step.

    A graph would freeze epsilon. So the bias correction goes into the rate, which is a tensor, and
    torch's is turned off by starting its count of steps high.
    """

    def __init__(self, weights: Sequence[Tensor]) -> None:
        device = weights[0].device
        self._rate = torch.zeros((), dtype=torch.float64, device=device)
        corrected = torch.zeros((), device=device)
        super().__init__(weights, lr=corrected, eps=_EPSILON)
        for weight in weights:
            self.state[weight] = {
                "step": torch.full_like(corrected, _UNCORRECTED),
                "exp_avg": torch.zeros_like(weight),
                "exp_avg_sq": torch.zeros_like(weight),
            }

    @contextmanager
    def being_recorded(self) -> Iterator[None]:
        # The fused step is the same either way. But torch refuses to record it without this flag,
        # and with the flag it warns of any step that is not being recorded.
        self.param_groups[0]["capturable"] = True
        try:
            yield
        finally:
            self.param_groups[0]["capturable"] = False

    def set_rate(self, rate: float) -> None:
        self._rate.fill_(rate)

    def correct_bias(self) -> None:
        steps = self._steps_taken().double() - (_UNCORRECTED - 1)
        correction = (1 - _BETAS[1] ** steps).sqrt() / (1 - _BETAS[0] ** steps)
        self.param_groups[0]["lr"].copy_(self._rate * correction)

    def state_dict(self) -> dict[str, Any]:
        return _count_shifted(super().state_dict(), -_UNCORRECTED)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(_count_shifted(state_dict, _UNCORRECTED))


def _count_shifted(saved: dict[str, Any], steps: int) -> dict[str, Any]:
    shifted = {key: {**own, "step": own["step"] + steps} for key, own in saved["state"].items()}
    return {**saved, "state": shifted}
