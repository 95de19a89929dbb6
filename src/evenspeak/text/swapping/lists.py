"""The word lists that ship with the swapper."""

import csv
from functools import cache

from evenspeak.bundle import bundled


def _rows(name: str) -> list[dict[str, str]]:
    with bundled(f"resources/lexicons/{name}").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@cache
def core_counterparts() -> dict[str, str]:
    return {row["word"]: row["counterpart"] for row in _rows("core.tsv")}
