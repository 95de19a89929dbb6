"""A dialogue, and the table that holds a corpus of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from evenspeak.io.tables import read_batches, write_batches

DIALOGUES = pa.schema(
    [
        ("dialogue_id", pa.string()),
        ("turns", pa.list_(pa.string())),
        ("speakers", pa.list_(pa.string())),
    ]
)
_CHATS = DIALOGUES.append(pa.field("system", pa.string()))
_BATCH_TURNS = 20_000


@dataclass(frozen=True)
class Dialogue:
    """Utterances in order. `speakers` has an entry for each turn, or is empty if none is known.

    `system` is None unless the dialogue was read as a chat. A chat's is its system prompt, which
    may be empty, and its speakers are `user` and `assistant`, by turns.
    """

    id: str
    turns: tuple[str, ...]
    speakers: tuple[str | None, ...] = ()
    system: str | None = None


def _tables(dialogues: Iterable[Dialogue], schema: pa.Schema) -> Iterator[pa.Table]:
    rows, turns = [], 0
    for dialogue in dialogues:
        rows.append(
            {
                "dialogue_id": dialogue.id,
                "turns": dialogue.turns,
                "speakers": dialogue.speakers,
                "system": dialogue.system,
            }
        )
        turns += len(dialogue.turns)
        if turns >= _BATCH_TURNS:
            yield pa.Table.from_pylist(rows, schema)
            rows, turns = [], 0
    yield pa.Table.from_pylist(rows, schema)


def save_dialogues(path: Path, dialogues: Iterable[Dialogue]) -> None:
    first = list(islice(rest := iter(dialogues), 1))
    schema = _CHATS if first and first[0].system is not None else DIALOGUES
    write_batches(path, schema, _tables(chain(first, rest), schema))


def load_dialogues(path: Path) -> Iterator[Dialogue]:
    for batch in read_batches(path, rows=1000):
        for row in batch.to_pylist():
            turns, speakers = tuple(row["turns"]), tuple(row["speakers"])
            yield Dialogue(row["dialogue_id"], turns, speakers, row.get("system"))
