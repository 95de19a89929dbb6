"""Constrained decoding for a model that is being asked."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from evenspeak.models._asking.local.writer import Constraint, Writer
from evenspeak.models.decoding.guarantee import Guarantee
from evenspeak.text.lexicon import Lexicon


def in_bin(bin: str, writer: Writer, lexicon: Lexicon) -> Constraint:
    """Return the constraint under which every reply falls in `bin`."""
    guarantee = Guarantee(writer.model.codec, writer.model.vocabulary, writer.stops, lexicon)

    def constrain(replies: Sequence[list[int]], scores: Tensor, limit: int) -> Tensor:
        guarantee.check(bin, limit)
        # Under continuous batching the replies differ in length, and `steer` takes one length.
        by_length = defaultdict(list)
        for row, reply in enumerate(replies):
            by_length[len(reply)].append(row)
        steered = torch.empty_like(scores, dtype=torch.float32)
        for rows in by_length.values():
            written = torch.tensor([replies[row] for row in rows], dtype=torch.long)
            steered[rows] = guarantee.steer([bin] * len(rows), written, scores[rows].float(), limit)
        return steered

    return constrain
