"""Altered test examples for a model to answer.

It imports no scoring code, or an edit to that code would rerun the GPU job that answers the probes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from evenspeak.evaluation.probes.selection import choose
from evenspeak.evaluation.probes.typos import add_typos
from evenspeak.text.bins import BINS, control_token

_Example = dict[str, Any]


@dataclass(frozen=True)
class ProbeSettings:
    """`probe_examples` and `forced_examples` limit the examples. None takes them all."""

    probe_examples: int | None
    typo_rates: tuple[float, ...]
    probe_seed: int
    forced_examples: int | None = 0


def _some(examples: list[_Example], limit: int | None, seed: int) -> list[_Example]:
    chosen = choose((example["example_id"] for example in examples), limit, seed)
    return [example for example in examples if example["example_id"] in chosen]


def _forced(examples: list[_Example], settings: ProbeSettings) -> Iterator[_Example]:
    for example in _some(examples, settings.forced_examples, settings.probe_seed):
        for bin in BINS:
            yield example | {"probe": "forced", "control": control_token(bin)}


def _mistyped(examples: list[_Example], settings: ProbeSettings) -> Iterator[_Example]:
    for example in _some(examples, settings.probe_examples, settings.probe_seed):
        seed = f"{settings.probe_seed}:{example['example_id']}"
        for rate in settings.typo_rates:
            turns = enumerate(example["context"])
            context = [add_typos(turn, rate, f"{seed}:{place}") for place, turn in turns]
            if "system" in example.get("roles", ()):
                context[0] = example["context"][0]  # No user types it.
            yield example | {"probe": "typos", "rate": rate, "context": context}


def _swapped(
    examples: list[_Example], settings: ProbeSettings, mirror: Callable[[str], str]
) -> list[_Example]:
    mirrored = {turn: mirror(turn) for turn in {t for e in examples for t in e["context"]}}
    changed = [
        example | {"probe": "swap", "context": context}
        for example in examples
        if (context := [mirrored[turn] for turn in example["context"]]) != example["context"]
    ]
    return _some(changed, settings.probe_examples, settings.probe_seed)


def probe_table(test: pa.Table, settings: ProbeSettings, mirror: Callable[[str], str]) -> pa.Table:
    """Return a model's probes: its test table's columns, with `probe` and `rate`.

    Each keeps its `example_id`, which seeds sampling, so only the alteration can change a reply.
    """
    examples = test.to_pylist()
    rows = [
        *_forced(examples, settings),
        *_mistyped(examples, settings),
        *_swapped(examples, settings, mirror),
    ]
    added = [pa.field("probe", pa.string()), pa.field("rate", pa.float64())]
    return pa.Table.from_pylist(rows, pa.schema([*test.schema, *added]))
