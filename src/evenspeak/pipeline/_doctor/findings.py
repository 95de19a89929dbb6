"""What a check found."""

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


def size_of(amount: float) -> str:
    """Write a number of bytes."""
    if amount >= 1e9:
        return f"{amount / 1e9:,.1f} GB"
    return f"{amount / 1e6:.0f} MB" if amount >= 1e6 else f"{amount / 1e3:.0f} kB"
