"""Read named fields from a table of any format."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path


def read_records(
    path: str | Path,
    required: Mapping[str, Sequence[str]],
    optional: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[dict[str, str]]:
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t" if Path(path).suffix == ".tsv" else ","):
            yield {
                field: next((row[name] or "" for name in names if name in row), "")
                for field, names in {**required, **(optional or {})}.items()
            }
