"""A study's tables of metrics, by name."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from evenspeak.reporting.rows import Rows, read_rows

Results = Mapping[str, Rows]


def read_results(tables: Iterable[Path]) -> Results:
    """Read each table under its file's name: `quality` for `metrics/quality.parquet`."""
    return {path.stem: read_rows(path) for path in tables}
