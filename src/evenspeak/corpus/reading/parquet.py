"""Parquet files with a row for each turn, or for each dialogue."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from evenspeak.corpus.reading.columns import ROLE, Columns, dialogue_fields
from evenspeak.corpus.reading.passages import Passage, SwapTurns, rendered
from evenspeak.corpus.reading.shapes import ShapeReader, turn_list_keys
from evenspeak.text.decoding import InputFile
from evenspeak.text.headers import Field, match_columns

_BATCH_ROWS = 2000
_GROUP_BYTES = 2**25


@contextmanager
def _open(file: InputFile) -> Iterator[pq.ParquetFile]:
    try:
        with (
            file.unpacked() as path,
            pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as table,
        ):
            yield table
    except (pa.ArrowException, OSError) as error:
        # Arrow reports damage as an OSError too, but with no error number.
        if getattr(error, "errno", None):
            raise
        raise file.error(
            "", f"this is not a whole parquet file ({error}). Save it again."
        ) from None


def _matched(file: InputFile, names: Sequence[str], fields: Sequence[Field]) -> dict[str, str]:
    return {field: names[at] for field, at in match_columns(names, fields, file, "").items()}


def parquet_records(file: InputFile, fields: Sequence[Field]) -> Iterator[dict[str, Any]]:
    with _open(file) as table:
        names = _matched(file, table.schema_arrow.names, fields)
        for batch in table.iter_batches(_BATCH_ROWS, columns=list(names.values())):
            for row in batch.to_pylist():
                yield {field: row[name] for field, name in names.items()}


def _wanted(file: InputFile, schema: pa.Schema, columns: Columns) -> list[str]:
    """Return the columns to read, the one that holds the speech first."""
    fields = dialogue_fields(columns)
    for name in turn_list_keys(tuple(schema.names)):
        if pa.types.is_nested(schema.field(name).type):
            others = [other for other in schema.names if other != name]
            return [name, *_matched(file, others, fields[1:2]).values()]
    names = _matched(file, schema.names, fields) | _matched(file, schema.names, [ROLE])
    return list(dict.fromkeys([names["text"], *names.values()]))


def _passages(reader: ShapeReader, batch: pa.RecordBatch, start: int) -> Iterator[Passage]:
    for number, row in enumerate(batch.to_pylist(), start):
        yield reader.passage(row, f"row {number}", lambda _, row=row: row)  # type: ignore[misc]


def parquet_passages(file: InputFile, columns: Columns) -> Iterator[Passage]:
    reader = ShapeReader(file, columns)
    with _open(file) as table:
        wanted = _wanted(file, table.schema_arrow, columns)
        start = 1
        for batch in table.iter_batches(_BATCH_ROWS, columns=wanted):
            yield from _passages(reader, batch, start)
            start += len(batch)


def rewrite_parquet(file: InputFile, columns: Columns, change: SwapTurns, output: Path) -> None:
    """Copy the file with its speech changed. Every other column passes through untouched."""
    reader = ShapeReader(file, columns)
    with _open(file) as table, pq.ParquetWriter(output, schema := table.schema_arrow) as writer:
        wanted = _wanted(file, schema, columns)
        speech, start = schema.field(wanted[0]), 1
        group: list[pa.RecordBatch] = []
        for batch in table.iter_batches(_BATCH_ROWS):
            rows = rendered(_passages(reader, batch.select(wanted), start), change)
            column = pa.array([row[speech.name] for row in rows], speech.type)
            group.append(batch.set_column(schema.get_field_index(speech.name), speech, column))
            start += len(batch)
            if sum(held.nbytes for held in group) > _GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group, schema))
                group.clear()
        if group:
            writer.write_table(pa.Table.from_batches(group, schema))
