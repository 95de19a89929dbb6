"""Attention of one query a row, each over its own run of a cache's keys."""

import torch
from torch import Tensor
from torch.nn import functional as F


def attend_to_runs(
    queries: Tensor, keys: Tensor, values: Tensor, starts: Tensor, lengths: Tensor, heads: int
) -> Tensor:
    """Let row i of `queries` attend to the `lengths[i]` rows of `keys` from `starts[i]` on."""
    if queries.is_cuda:
        from evenspeak.models.decoding._one_query_kernel import attend

        return attend(queries, keys, values, starts, lengths, heads)
    offsets = torch.arange(int(lengths.max()))
    real = offsets < lengths[:, None]
    rows = starts[:, None] + offsets * real
    queries, keys, values = (
        torch.unflatten(part, 2, (heads, -1)).transpose(1, 2)
        for part in (queries[:, None], keys[rows], values[rows])
    )
    return F.scaled_dot_product_attention(queries, keys, values, real[:, None, None]).flatten(1)
