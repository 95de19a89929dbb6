"""Counts of gendered words, and the four bins that they put a text in."""

from typing import NamedTuple

from evenspeak.errors import InputError

BINS = ("f0m0", "f1m0", "f0m1", "f1m1")


class GenderCounts(NamedTuple):
    words: int = 0
    female: int = 0
    male: int = 0

    @property
    def gendered(self) -> int:
        return self.female + self.male

    @property
    def bin(self) -> str:
        return BINS[(self.female > 0) + 2 * (self.male > 0)]

    @property
    def pct_gendered_words(self) -> float | None:
        return 100 * self.gendered / self.words if self.words else None

    @property
    def pct_male_bias(self) -> float | None:
        # With no gendered words there is no bias to report: 50 would claim balance.
        return 100 * self.male / self.gendered if self.gendered else None


def parse_bin(name: str) -> str:
    """Return the bin that `name` spells, such as `f0m1`, `f0 m1` or `F0M+`."""
    spelled = "".join(name.lower().split()).translate(str.maketrans("+⁺⁰", "110"))
    if spelled not in BINS:
        raise InputError(f"{name!r} is not a bin. Choose one of {', '.join(BINS)}.")
    return spelled


def control_token(bin: str) -> str:
    """Return the text that asks a model for a bin: `f0 m1` for `f0m1`."""
    return f"{bin[:2]} {bin[2:]}"
