"""Read a file of dialogue, whatever its format."""

import json
from collections.abc import Iterator
from pathlib import Path

from evenspeak.corpus.dialogues import Dialogue
from evenspeak.corpus.reading.columns import USUAL_COLUMNS, Columns


def read_dialogues(
    path: str | Path, format: str = "auto", columns: Columns = USUAL_COLUMNS
) -> Iterator[Dialogue]:
    path = Path(path)
    if format == "light" or path.suffix == ".pkl":
        from evenspeak.corpus.light import read_light

        yield from read_light(path)
    elif format == "light-positive" or path.name.startswith("new_data"):
        from evenspeak.corpus.light import read_light_positive

        yield from read_light_positive(path)
    elif path.suffix == ".json":
        for key, chat in json.loads(path.read_bytes()).items():
            said = [
                (" ".join(m["text"] for m in t).strip(), t[0]["sender"]) for t in chat["messages"]
            ]
            said = [pair for pair in said if pair[0]]
            yield Dialogue(key, tuple(t for t, _ in said), tuple(s for _, s in said))
    else:
        with path.open(encoding="utf-8") as file:
            for record in map(json.loads, file):
                turns = record["turns"]
                yield Dialogue(
                    str(record["id"]),
                    tuple(t["text"] for t in turns),
                    tuple(t.get("speaker") for t in turns),
                )
