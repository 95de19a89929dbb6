"""The interface between text and token ids."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol


class Codec(Protocol):
    """Turns text into token ids and back. It adds no start or end token of its own."""

    def encode(self, texts: Sequence[str]) -> list[list[int]]: ...

    def decode(self, ids: Sequence[int]) -> str:
        """Return detokenised text: `i'm`, never `i ' m`."""
        ...

    def save(self, folder: Path) -> None: ...
