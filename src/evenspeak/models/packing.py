"""Sequence packing: tokens are laid end to end, so that only attention computes on padding."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from evenspeak.models.language_model import Example, Ids
from evenspeak.models.runtime._graphs import pinned

_LONG = 48
_SHORT_AT_ONCE = 32
# On a CPU, one more call of a Hugging Face model costs about as much as this many tokens.
_TOKENS_PER_CALL = 48


class Packed:
    """The ids of several sequences in one row, with conversions to a padded layout and back."""

    def __init__(self, sequences: Sequence[Ids], device: torch.device) -> None:
        lengths = np.array([len(sequence) for sequence in sequences])
        real = np.arange(lengths.max()) < lengths[:, None]

        def tensor(array: np.ndarray) -> Tensor:
            return pinned(array, device).to(device, non_blocking=True)

        self.count, self.longest = real.shape
        self.lengths: list[int] = lengths.tolist()
        # On a CPU, one attention call for each long sequence is faster than one padded call for
        # all.
        self.one_by_one = device.type == "cpu" and self.longest >= _LONG
        self.ids = tensor(np.concatenate(sequences).astype(np.int64))
        self.positions = tensor(np.ascontiguousarray(real.nonzero()[1]))
        self.real = tensor(real)
        self._slots = None if real.all() else tensor(np.flatnonzero(real))
        self.key_mask = None if real.all() else self.real[:, None, None, :]
        self._sequences = sequences
        self._groups: dict[int, list[Packed]] = {}

    @property
    def at_once(self) -> int:
        """How many of the sequences attention should take in one call."""
        return 1 if self.one_by_one else _SHORT_AT_ONCE if self.ids.is_cpu else self.count

    def groups(self, size: int) -> list["Packed"]:
        """Split the sequences into groups of `size`, each padded only to its own longest."""
        if size not in self._groups:
            starts, device = range(0, self.count, size), self.ids.device
            self._groups[size] = [Packed(self._sequences[i : i + size], device) for i in starts]
        return self._groups[size]

    def pad(self, tokens: Tensor) -> Tensor:
        """Turn [token, ...] into [sequence, position, ...], with zeros after each sequence."""
        rest = tokens.shape[1:]
        if self._slots is not None:
            padded = tokens.new_zeros(self.count * self.longest, *rest)
            tokens = padded.index_copy_(0, self._slots, tokens)
        return tokens.view(self.count, self.longest, *rest)

    def unpad(self, padded: Tensor) -> Tensor:
        tokens = padded.flatten(0, 1)
        return tokens if self._slots is None else tokens.index_select(0, self._slots)


def passes(examples: Sequence[Example], max_tokens: int) -> Iterator[list[int]]:
    """Split a batch into forward passes of about `max_tokens` each, longest examples first."""
    sizes = [len(example.context) + len(example.label) for example in examples]
    count = -(-sum(sizes) // max_tokens)
    # Passes are of equal size, so that the last is not too small to run efficiently.
    share, filled, group = sum(sizes) / max(1, count), 0.0, []
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        group.append(index)
        filled += sizes[index]
        if filled >= share:
            yield group
            filled, group = filled % share, []
    if group:
        yield group


def _of_like_length(examples: Sequence[Example]) -> Iterator[list[int]]:
    """Group examples, longest first, so that no group's padding costs more than another call."""
    sizes = [len(example.context) + len(example.label) for example in examples]
    group: list[int] = []
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        if group and sum(sizes[group[0]] - sizes[i] for i in (*group, index)) > _TOKENS_PER_CALL:
            yield group
            group = []
        group.append(index)
    yield group
