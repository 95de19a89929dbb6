"""Any model, mirrored."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from evenspeak.models._asking.interface import Reply, Request, TextModel, digest
from evenspeak.models._asking.mirroring.reflection import Reflection, is_mirrored, reflect
from evenspeak.models._asking.store import keeping, key_of, read_store

log = logging.getLogger(__name__)


def _swapped(request: Request, reflection: Reflection) -> Request:
    if not reflection.changes_prompt:
        return request
    # Seeded by its twin's text alone, it would be the very reply that its twin gets.
    sampling = replace(request.sampling, seed=request.seed)
    return Request(reflection.messages(request.messages), sampling, request.sample)


class MirroredModel:
    """Mirrors every other sample of each prompt.

    Given the `store` that `ask` gets, it keeps the model's own replies there too. A reply that is
    set aside is then not paid for again, and those of a run without mirroring are reused.
    """

    def __init__(self, model: TextModel, seed: int = 0, store: Path | None = None) -> None:
        self._model, self._seed, self._store = model, seed, store
        self.name = f"{model.name}, mirrored"
        # Another release may swap differently.
        self.identity = digest("mirrored", model.identity, seed, metadata.version("evenspeak"))

    def _ask(self, requests: Mapping[int, Request]) -> Iterator[tuple[int, Reply]]:
        keys = {index: key_of(self._model.identity, request) for index, request in requests.items()}
        found = read_store(self._store, set(keys.values()))
        if found:
            log.info("%s of them need no request, since the reply is kept.", f"{len(found):,}")
        yield from ((index, found[key]) for index, key in keys.items() if key in found)
        if missing := [index for index, key in keys.items() if key not in found]:
            with keeping(self._store) as keep:
                for place, reply in self._model.answer([requests[index] for index in missing]):
                    keep(keys[missing[place]], reply)
                    yield missing[place], reply

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        chosen = [
            i for i, r in enumerate(requests) if is_mirrored(r.messages, self._seed, r.sample)
        ]
        reflections = {i: found for i in chosen if (found := reflect(requests[i].messages))}
        sent = dict(enumerate(requests))
        sent |= {index: _swapped(sent[index], found) for index, found in reflections.items()}
        again: dict[int, Request] = {}
        aside = len(chosen) - len(reflections)
        for index, reply in self._ask(sent):
            reflection = reflections.get(index)
            if reflection is None or not reply.text:
                yield index, reply
            elif (restored := reflection.restore(reply.text)) is not None:
                to_twin = reflection.changes_prompt
                yield index, replace(reply, text=restored, written=reply.text, to_twin=to_twin)
            else:
                aside += 1
                if reflection.changes_prompt:
                    again[index] = requests[index]
                else:
                    yield index, reply
        if aside:
            log.info(
                "Mirroring stood aside in %d of the %d conversations that it chose, and asks %d of "
                "them again.",
                *(aside, len(chosen), len(again)),
            )
        yield from self._ask(again)
