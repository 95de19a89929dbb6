"""Attention over sequences that lie end to end, with their boundaries held in tensors.

Unlike `packing.Packed`, nothing here depends on the sequences' lengths but the tensors' content.
So one compiled graph serves every batch with the same number of tokens.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.attention.varlen import varlen_attn

from evenspeak.models.language_model import Ids


class Row(NamedTuple):
    """Each token's id, position and sequence; and where each sequence starts, then the end."""

    ids: Tensor
    positions: Tensor
    owners: Tensor
    starts: Tensor
    longest: int


def row_arrays(sequences: Sequence[Ids]) -> list[npt.NDArray[np.int32]]:
    """Return what a `Row`'s four tensors hold."""
    lengths = [len(sequence) for sequence in sequences]
    starts = np.cumsum([0, *lengths])
    owners = np.repeat(np.arange(len(lengths)), lengths)
    arrays = (np.concatenate(sequences), np.arange(starts[-1]) - starts[owners], owners, starts)
    return [array.astype(np.int32) for array in arrays]


def has_flash_attention(device: torch.device, dtype: torch.dtype, head_width: int) -> bool:
    return (
        device.type == "cuda"
        and dtype != torch.float32
        and head_width % 8 == 0
        and head_width <= 128
        and torch.cuda.get_device_capability(device) >= (8, 0)
    )


def attend_in_rows(
    queries: Tensor, keys: Tensor, values: Tensor, own: Row, seen: Row, causal: bool
) -> Tensor:
    """Let each sequence of `own` attend to its partner in `seen`. All are [token, head, ...]."""
    if has_flash_attention(queries.device, queries.dtype, queries.shape[-1]):
        bounds = (own.starts, seen.starts, own.longest, seen.longest)
        mixed = varlen_attn(queries, keys, values, *bounds, window_size=(-1, 0 if causal else -1))
        assert isinstance(mixed, Tensor)
        return mixed
    visible = own.owners[:, None] == seen.owners
    if causal:
        visible = visible & (own.positions[:, None] >= seen.positions)
    queries, keys, values = (part.transpose(0, 1)[None] for part in (queries, keys, values))
    return F.scaled_dot_product_attention(queries, keys, values, visible)[0].transpose(0, 1)
