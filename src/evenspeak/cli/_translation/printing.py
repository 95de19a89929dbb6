"""Tables of scores for the terminal."""

from typing import Any


def figure(value: float | None, low: float | None, high: float | None) -> str:
    from evenspeak.reporting.names import with_interval
    from evenspeak.reporting.rows import Interval

    return with_interval(Interval(value, low, high))


def print_table(header: list[str], rows: list[list[Any]], note: str) -> None:
    from tabulate import tabulate

    print(tabulate(rows, header, disable_numparse=True), note, sep="\n\n")
