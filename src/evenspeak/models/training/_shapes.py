"""Pad batches to a few fixed sizes, so that each size needs only one CUDA graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import numpy.typing as npt
from torch import Tensor

from evenspeak.models.language_model import Example, Ids
from evenspeak.models.transformer._rows import Row, row_arrays
from evenspeak.models.transformer.model import PAD_ID, START_ID

# `cross_entropy` leaves a token with this label out of its mean.
NO_LABEL = -100
_CONTEXT_SIZES, _LABEL_SIZES = 6, 2
_TRIAL_BATCHES = 2400
_HEADROOM = (1.08, 1.25)
# Padding is cut into this many sequences, which attend only to each other. One long one would cost
# attention as much as the rest of the batch.
_FILLERS = 8


class Shape(NamedTuple):
    """A batch's numbers of tokens, with padding."""

    context: int
    label: int


def _holding(context: int, label: int) -> Shape:
    """Return a shape with room for these tokens and the fillers, in sizes that suit a GPU."""
    return Shape(*(int(-(-(tokens + _FILLERS) // 16) * 16) for tokens in (context, label)))


def tokens_in(batch: Sequence[Example]) -> Shape:
    return Shape(sum(len(e.context) for e in batch), sum(len(e.label) for e in batch))


@dataclass(frozen=True)
class Shapes:
    """The sizes to pad to, smallest first. No sequence is longer than those in `longest`."""

    sizes: tuple[Shape, ...]
    sequences: int
    longest: Shape

    @classmethod
    def plan(cls, examples: Sequence[Example], batch_size: int) -> Self:
        """Choose sizes that about equally many batches take. The examples alone decide them."""
        lengths = np.array([(len(e.context), len(e.label)) for e in examples])
        batch_size = min(batch_size, len(examples))
        trials = np.random.default_rng(0).choice(lengths, (_TRIAL_BATCHES, batch_size)).sum(1)
        sizes = []
        for band in np.split(trials[trials[:, 0].argsort(kind="stable")], _CONTEXT_SIZES):
            for labels in np.split(np.sort(band[:, 1]), _LABEL_SIZES):
                sizes.append(_holding(band[-1, 0], labels[-1]))
        # A long training meets larger batches than the trials did.
        sizes[-1] = _holding(*np.ceil(trials.max(0) * _HEADROOM))
        fillers = (np.max(sizes, 0) + 16) // _FILLERS + 2
        longest = np.maximum(lengths.max(0), fillers)
        ordered = sorted(set(sizes), key=lambda size: (sum(size), size))
        return cls(tuple(ordered), batch_size + _FILLERS, Shape(*longest.tolist()))

    def fit(self, batch: Sequence[Example]) -> Shape:
        """Return the smallest size that holds the batch; or, if none does, a size of its own."""
        # The last batch of an epoch may be short. It then has more fillers, and each needs a token.
        absent = self.sequences - _FILLERS - len(batch)
        least = _holding(*(tokens + absent for tokens in tokens_in(batch)))
        roomy = (s for s in self.sizes if s.context >= least.context and s.label >= least.label)
        return next(roomy, least)

    def pack(self, batch: Sequence[Example], shape: Shape) -> npt.NDArray[np.int32]:
        """Return the padded batch as one array, which reaches the device in one copy."""
        replies = [np.append(START_ID, example.label[:-1]) for example in batch]
        labels = np.full(shape.label, NO_LABEL, np.int32)
        real = np.concatenate([example.label for example in batch])
        labels[: len(real)] = real
        contexts = self._filled([example.context for example in batch], shape.context)
        return np.concatenate([*contexts, *self._filled(replies, shape.label), labels])

    def _filled(self, sequences: Sequence[Ids], tokens: int) -> list[npt.NDArray[np.int32]]:
        real = sum(map(len, sequences))
        padding = np.full(tokens - real, PAD_ID, np.int32)
        fillers = np.array_split(padding, self.sequences - len(sequences))
        ids, positions, owners, starts = row_arrays([*sequences, *fillers])
        # A filler may be longer than the model has positions.
        positions[real:] = 0
        return [ids, positions, owners, starts]

    def unpack(self, packed: Tensor, shape: Shape) -> tuple[Row, Row, Tensor]:
        """Return the contexts, the decoder's input and the labels of what `pack` made."""
        starts = self.sequences + 1
        sizes = [*[shape.context] * 3, starts, *[shape.label] * 3, starts, shape.label]
        # Compiled kernels want each tensor aligned, as a fresh one is.
        p = [part.clone() for part in packed.split(sizes)]
        context = Row(p[0], p[1], p[2], p[3], self.longest.context)
        return context, Row(p[4], p[5], p[6], p[7], self.longest.label), p[8].long()
