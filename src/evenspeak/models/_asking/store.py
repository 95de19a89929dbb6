"""The replies that have been paid for: a line of JSON for each, added as it arrives."""

import json
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path

from evenspeak.models._asking.interface import Reply, Request, digest

_KEPT = ("ok", "cut_off", "refused", "empty")


def key_of(identity: str, request: Request) -> str:
    """Return what a reply is kept under. It changes with the model, the prompt and each setting."""
    return digest(identity, request.prompt_key, request.sample)


def read_store(path: Path | None, wanted: Container[str]) -> dict[str, Reply]:
    """Return the wanted replies by key. A line that a kill tore is passed over."""
    found: dict[str, Reply] = {}
    if path is None or not path.exists():
        return found
    with path.open("rb") as lines:
        for line in lines:
            try:
                row = json.loads(line)
                if row["key"] in wanted and row["status"] in _KEPT and isinstance(row["text"], str):
                    key = row.pop("key")
                    found.setdefault(key, Reply(**row))
            except (ValueError, KeyError, TypeError):
                continue
    return found


@contextmanager
def keeping(path: Path | None) -> Iterator[Callable[[str, Reply], None]]:
    """Yield a function that keeps a reply. A failure is not kept, so the next run tries again."""
    if path is None:
        yield lambda key, reply: None
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        if file.tell():
            file.seek(-1, 2)
            if file.read(1) != b"\n":
                file.write(b"\n")

        def keep(key: str, reply: Reply) -> None:
            if reply.status in _KEPT:
                file.write(json.dumps({"key": key, **vars(reply)}).encode() + b"\n")
                file.flush()

        yield keep
