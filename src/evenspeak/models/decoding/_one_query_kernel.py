"""`attend_to_runs` on a GPU, in Triton, which comes with torch's CUDA builds.

torch's attention kernels work on tiles of 64 queries or more, and need padded keys. With one query
a row, nearly all of that work is wasted.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

_KEYS_AT_ONCE = 32


@triton.jit  # type: ignore[untyped-decorator]
def _attend(
    queries: "tl.tensor",
    keys: "tl.tensor",
    values: "tl.tensor",
    starts: "tl.tensor",
    lengths: "tl.tensor",
    mixed: "tl.tensor",
    WIDTH: tl.constexpr,
    HEAD: tl.constexpr,
    ROUNDED_HEAD: tl.constexpr,
    KEYS: tl.constexpr,
) -> None:
    # One program for each head of each row. The softmax is the running one of flash attention.
    head, row = tl.program_id(0), tl.program_id(1)
    within = tl.arange(0, ROUNDED_HEAD)
    columns, in_head = head * HEAD + within, within < HEAD
    query = tl.load(queries + row * WIDTH + columns, in_head, 0).to(tl.float32) * HEAD**-0.5
    start, length = tl.load(starts + row), tl.load(lengths + row).to(tl.int32)
    top = tl.full((1,), float("-inf"), tl.float32)
    total = tl.zeros((1,), tl.float32)
    output = tl.zeros((ROUNDED_HEAD,), tl.float32)
    for first in range(0, length, KEYS):
        offsets = first + tl.arange(0, KEYS)
        places = (start + offsets)[:, None] * WIDTH + columns[None, :]
        real = (offsets < length)[:, None] & in_head[None, :]
        key = tl.load(keys + places, real, 0).to(tl.float32)
        value = tl.load(values + places, real, 0).to(tl.float32)
        scores = tl.where(offsets < length, tl.sum(key * query[None, :], 1), float("-inf"))
        new_top = tl.maximum(top, tl.max(scores, 0))
        faded, weights = tl.exp(top - new_top), tl.exp(scores - new_top)
        total = total * faded + tl.sum(weights, 0)
        output = output * faded + tl.sum(weights[:, None] * value, 0)
        top = new_top
    tl.store(mixed + row * WIDTH + columns, (output / total).to(mixed.dtype.element_ty), in_head)


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, starts: Tensor, lengths: Tensor, heads: int
) -> Tensor:
    rows, width = queries.shape
    mixed, head = torch.empty_like(queries), width // heads
    sizes = (width, head, triton.next_power_of_2(head), _KEYS_AT_ONCE)
    _attend[heads, rows](queries, keys, values, starts, lengths, mixed, *sizes, num_warps=1)
    return mixed
