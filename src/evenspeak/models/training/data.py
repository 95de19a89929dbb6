"""Tokenise examples once, and draw batches from them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from evenspeak.errors import InputError
from evenspeak.models.language_model import Example, LanguageModel
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.storage.tables import open_table, read_batches


@dataclass(frozen=True)
class Dataset:
    examples: list[Example]
    bins: list[str | None]


def load_dataset(
    model: LanguageModel, table: Path, settings: TrainingSettings, most: int | None = None
) -> Dataset:
    """Tokenise a table's examples, or `most` of them spread evenly through it."""
    rows = open_table(table).metadata.num_rows
    if not rows:
        raise InputError(f"{table} has no examples. The corpus needs more dialogues.")
    wanted = np.zeros(rows, bool)
    wanted[np.linspace(0, rows - 1, min(rows, most or rows)).round().astype(int)] = True
    examples: list[Example] = []
    bins: list[str | None] = []
    for batch in read_batches(table, ["context", "control", "label", "bin"], rows=2000):
        columns = batch.filter(wanted[: len(batch)]).to_pydict()
        wanted = wanted[len(batch) :]
        contexts = model.encode_contexts(
            columns["context"], columns["control"], settings.context_tokens
        )
        labels = model.encode_labels(columns["label"], settings.label_tokens)
        examples += map(Example, contexts, labels)
        bins += columns["bin"]
    return Dataset(examples, bins)


def updates_per_epoch(data: Dataset, settings: TrainingSettings) -> int:
    return -(-len(data.examples) // settings.batch_size)


def _epoch_order(data: Dataset, balance: float, random: np.random.Generator) -> np.ndarray:
    if not balance:
        return random.permutation(len(data.examples))
    sizes = Counter(data.bins)
    weights = np.array([sizes[name] for name in data.bins], float) ** -balance
    # Systematic sampling: each example comes up as near to its share of an epoch as is possible.
    shuffled = random.permutation(len(weights))
    edges = np.cumsum(weights[shuffled]) * len(weights) / weights.sum()
    picks = np.searchsorted(edges[:-1], np.arange(len(weights)) + random.random())
    return random.permutation(shuffled[picks])


def batches(
    data: Dataset, settings: TrainingSettings, seed: int, done: int = 0
) -> Iterator[list[Example]]:
    """Yield random batches without end, from update `done` on. The seed alone decides them."""
    first_epoch, skipped = divmod(done, updates_per_epoch(data, settings))
    for epoch in count(first_epoch):
        order = _epoch_order(data, settings.balance_bins, np.random.default_rng([seed, epoch]))
        for start in range(skipped * settings.batch_size, len(order), settings.batch_size):
            yield [data.examples[index] for index in order[start : start + settings.batch_size]]
        skipped = 0
