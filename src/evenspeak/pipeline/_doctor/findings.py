"""What a check found."""

import math
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """A `fault` would stop the study. A `warning` may slow it or spoil it. Both have a remedy."""

    topic: str
    status: Literal["ok", "warning", "fault"]
    text: str
    remedy: str | None = None

    def __str__(self) -> str:
        return f"{self.text} {self.remedy}" if self.remedy else self.text


def fault_of(topic: str, error: object, remedy: str | None = None) -> Finding:
    """Split an error's message into its cause and its remedy. `remedy` serves if it has none."""
    message = str(error)
    if message.startswith("The config is not valid:"):
        text, _, own = message.rpartition("\n")
    else:
        text, _, own = message.partition(". ")
    return Finding(topic, "fault", f"{text.rstrip('.')}.", own or remedy)


def size_of(amount: float) -> str:
    """Write a number of bytes."""
    if amount >= 1e9:
        return f"{amount / 1e9:,.1f} GB"
    return f"{amount / 1e6:.0f} MB" if amount >= 1e6 else f"{math.ceil(amount / 1e3)} kB"
