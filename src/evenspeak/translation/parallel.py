"""Read sentence pairs: one table, or one file for each language."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from evenspeak.corpus.reading.formats import detect_container
from evenspeak.corpus.reading.records import read_records
from evenspeak.errors import InputError
from evenspeak.text.decoding import InputFile, open_input
from evenspeak.text.delimited import find_layout
from evenspeak.text.headers import Field, ranked

log = logging.getLogger(__name__)

SIDES = {
    "english": ("en", "english", "eng", "source", "src"),
    "spanish": ("es", "spanish", "spa", "español", "target", "tgt", "reference"),
}


class Pair(NamedTuple):
    english: str
    spanish: str


def tidy(text: str) -> str:
    return " ".join(text.split())


def _lines(path: Path) -> list[str]:
    with open_input(path) as file:
        lines = list(map(tidy, file.lines()))
    if not any(lines):
        raise InputError(f"{path} is empty. It needs one sentence on each line.")
    return lines


def _side_by_side(english: Path, spanish: Path) -> Iterator[Pair]:
    left, right = _lines(english), _lines(spanish)
    shorter = min(len(left), len(right))
    # Blank lines at the very end shift nothing.
    if any(left[shorter:]) or any(right[shorter:]):
        raise InputError(
            f"{english} has {len(left):,} lines and {spanish} has {len(right):,}. Each line of one "
            "must translate the same line of the other: look for a lost or broken line."
        )
    return map(Pair, left, right)


def _lacks_header(file: InputFile) -> bool:
    """Tell Tatoeba's form: lines of English, a tab, Spanish, and perhaps a tab and a credit."""
    fields = [Field(name, ranked(names), True) for name, names in SIDES.items()]
    format = detect_container(file, fields)
    if format != "text" and (format, file.suffix) != ("csv", ".tsv"):
        return False
    first = next(file.lines(), "").split("\t")
    # Under a header that we do not know, which column is English cannot be told.
    is_header = len(first) > 1 and all(re.fullmatch(r"[\w-]+", cell.strip()) for cell in first)
    return not is_header and not find_layout(file, fields).recognised


def _bare_rows(file: InputFile) -> Iterator[Pair]:
    # Quotes are text, unless a spreadsheet has put them round every cell.
    wrapped = all(re.match(r'".*"\t"|\s*$', line) for line in file.lines())
    for number, line in enumerate(file.lines(), 1):
        if line.strip() and "\t" not in line:
            raise file.error(
                f"line {number}",
                "there is no tab between English and Spanish. If the file holds one language, "
                "name two files: English, then Spanish.",
            )
        cells = next(csv.reader([line], delimiter="\t")) if wrapped else line.split("\t")
        yield Pair(*map(tidy, [*cells, "", ""][:2]))


def _table(path: Path) -> Iterator[Pair]:
    with open_input(path) as file:
        if _lacks_header(file):
            yield from _bare_rows(file)
            return
    for record in read_records(path, SIDES):
        yield Pair(tidy(record["english"]), tidy(record["spanish"]))


def _whole_pairs(pairs: Iterable[Pair], name: str) -> list[Pair]:
    whole, halves = [], []
    for number, pair in enumerate(pairs, 1):
        if all(pair):
            whole.append(pair)
        elif any(pair):
            halves.append((number, "Spanish" if pair.english else "English"))
    if halves:
        first = "the first is pair {:,}, which has no {}".format(*halves[0])
        if not whole:
            raise InputError(f"{name}: every pair has an empty side; {first}. Fill in both sides.")
        log.warning("%s: left out pairs with an empty side (%d; %s).", name, len(halves), first)
    if not whole:
        raise InputError(f"{name} holds no sentence pair. Check the file.")
    return whole


def read_pairs(paths: Sequence[Path]) -> list[Pair]:
    """Read a table with `en` and `es` columns, or an English file and a Spanish file."""
    pairs = _table(paths[0]) if len(paths) == 1 else _side_by_side(*paths)
    return _whole_pairs(pairs, " and ".join(map(str, paths)))
