"""The usual names of a dialogue table's columns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Columns:
    """The columns or JSON keys to read. None recognises the usual names."""

    text: str | None = None
    dialogue: str | None = None
    speaker: str | None = None
    turn: str | None = None


USUAL_COLUMNS = Columns()
