"""Tokenise examples once, and draw batches from them."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from evenspeak.errors import InputError
from evenspeak.io.tables import open_table, read_batches, read_table
from evenspeak.models.language_model import Example, LanguageModel
from evenspeak.models.training.settings import TrainingSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dataset:
    examples: list[Example]
    bins: list[str | None]


def spread(bins: Sequence[str | None], balance: float, picks: int, offset: float) -> np.ndarray:
    """Return `picks` indices into `bins`, by systematic sampling from `offset` (0 to 1).

    An example's weight is the size of its bin to the power of -`balance`, so rare bins are picked
    more often. Each example is picked as near to its expected number of times as is possible.
    """
    sizes = Counter(bins)
    weights = np.array([sizes[name] for name in bins], float) ** -balance
    edges = np.cumsum(weights) * picks / weights.sum()
    return np.searchsorted(edges[:-1], np.arange(picks) + offset)


def load_dataset(
    model: LanguageModel,
    table: Path,
    settings: TrainingSettings,
    most: int | None = None,
    balance: float = 0,
) -> Dataset:
    """Tokenise a table's examples, or a systematic sample of `most` of them (see `spread`)."""
    bins = read_table(table, ["bin"])["bin"].to_pylist()
    if not bins:
        raise InputError(f"{table} has no examples. The corpus needs more dialogues.")
    chosen = spread(bins, balance, min(len(bins), most or len(bins)), 0.5)
    examples: list[Example] = []
    start = 0
    roles = ["roles"] if "roles" in open_table(table).schema_arrow.names else []
    for batch in read_batches(table, ["context", "control", "label", *roles], rows=2000):
        here = chosen[(start <= chosen) & (chosen < start + len(batch))] - start
        rows, start = batch.take(here).to_pydict(), start + len(batch)
        contexts = model._encode_rows(rows, settings.context_tokens)
        examples += map(
            Example, contexts, model.encode_labels(rows["label"], settings.label_tokens)
        )
    if roles and (cut := sum(example.label[-1] != model.end_id for example in examples)):
        log.warning(
            "%s: only the first %d tokens are learnt of %d of %d replies. Raise `label_tokens`.",
            *(table, model.longest_reply(settings.label_tokens), cut, len(examples)),
        )
    return Dataset(examples, [bins[index] for index in chosen])


def updates_per_epoch(data: Dataset, settings: TrainingSettings) -> int:
    return -(-len(data.examples) // settings.batch_size)


def _epoch_order(data: Dataset, balance: float, random: np.random.Generator) -> np.ndarray:
    shuffled = random.permutation(len(data.examples))
    if not balance:
        return shuffled
    picks = spread([data.bins[i] for i in shuffled], balance, len(shuffled), random.random())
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
