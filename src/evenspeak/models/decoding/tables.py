"""Turn tables of examples into tables of replies, in parts, so that a killed job can resume."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow as pa

from evenspeak.errors import InputError
from evenspeak.io.tables import (
    open_table,
    read_batches,
    read_table,
    write_batches,
    write_table,
)
from evenspeak.models.runtime.job import Workplace
from evenspeak.models.runtime.progress import progress_bar

log = logging.getLogger(__name__)

# Takes a table of examples, and whether to score their labels. Returns the columns to add.
Replier = Callable[[pa.Table, bool], dict[str, Sequence[object]]]

PART_ROWS = 2048
_LEFT_BEHIND = ("turn", "context", "roles", "bin", "origin", "source")
_REPLY = [pa.field("reply", pa.string())]
_LIKELIHOOD = [pa.field("label_nll", pa.float64()), pa.field("label_tokens", pa.int32())]


def _is_whole(part: Path) -> bool:
    if not part.exists():
        return False
    try:
        read_table(part)
    except (InputError, OSError, pa.ArrowException):
        log.warning("%s is damaged, and is made again.", part)
        return False
    return True


def reply_to_table(
    reply: Replier,
    examples: Path,
    replies: Path,
    place: Workplace,
    score_labels: bool = False,
    origin: str = "original",
) -> None:
    """Write a reply for each example of one `origin`. The others are neither scored nor used.

    Columns that the study does not know are copied through.
    """
    source = open_table(examples)
    kept = [field for field in source.schema_arrow if field.name not in _LEFT_BEHIND]
    schema = pa.schema(kept + _REPLY + (_LIKELIHOOD if score_labels else []))
    parts = []
    with progress_bar(f"{place.name} {replies.stem}", source.metadata.num_rows, "reply") as bar:
        for number, batch in enumerate(read_batches(examples, rows=PART_ROWS)):
            part = place.folder / f"{replies.stem}-{number:06d}.parquet"
            if not _is_whole(part):
                chosen = batch.filter(pa.array(o == origin for o in batch["origin"].to_pylist()))
                columns = {field.name: chosen[field.name] for field in kept}
                write_table(part, pa.table(columns | reply(chosen, score_labels), schema))
            parts.append(part)
            bar.update(len(batch))
    write_batches(replies, schema, map(read_table, parts))
