"""How a model is trained. config/README.md explains each setting."""

import math
from dataclasses import dataclass
from typing import Literal

# ParlAI's first update runs at this share of the learning rate.
_WARMUP_START = 1e-4


@dataclass(frozen=True)
class TrainingSettings:
    learning_rate: float = 0.0005
    batch_size: int = 32
    clip: float = 1.0
    dropout: float = 0.1
    schedule: Literal["invsqrt", "linear", "constant"] = "invsqrt"
    warmup_updates: int = 100
    decay_gamma: int = 10_000
    max_epochs: float = 20
    max_updates: int | None = None
    validate_every: float = 0.25
    max_valid_examples: int | None = None
    patience: int = 10
    context_tokens: int = 512
    label_tokens: int = 128
    balance_bins: float = 0
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    lora_rank: int = 0
    compile: bool = False

    def total_updates(self, updates_per_epoch: int) -> int:
        by_epochs = math.ceil(self.max_epochs * updates_per_epoch)
        return min(by_epochs, self.max_updates or by_epochs)

    def rate_after(self, updates: int, total: int) -> float:
        """Return the learning rate of the next update, once `updates` of `total` are done."""
        warmup = self.warmup_updates
        if updates < warmup:
            return self.learning_rate * (_WARMUP_START + (1 - _WARMUP_START) * updates / warmup)
        if self.schedule == "invsqrt":
            # ParlAI takes its first step of decay as the warm-up ends.
            steps = updates - warmup + (warmup > 0)
            return self.learning_rate * math.sqrt(self.decay_gamma / (self.decay_gamma + steps))
        if self.schedule == "linear":
            return self.learning_rate * max(0, total - updates) / max(1, total - warmup)
        return self.learning_rate
