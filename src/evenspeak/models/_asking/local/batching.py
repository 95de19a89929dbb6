"""Continuous batching for decoders built like Llama: a new reply starts as soon as one ends.

`generate` copies its whole cache at each token, and again for each query head, which on a CPU
takes longer than the arithmetic. Here the cache is allocated once. What a prompt shares with one
in the batch, such as the system prompt, is copied from that one and not computed again.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, count
from operator import ne
from typing import Any, NamedTuple

import psutil
import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import AttentionInterface

# Their attention is plain, causal and perhaps windowed. A test compares each with `transformers`.
FAMILIES = ("llama", "mistral", "qwen2", "qwen3", "smollm3", "gemma", "gemma3_text", "olmo2")

_ROWS = {"cpu": 128, "cuda": 512}
# Prompt tokens to read in one step. This bounds the memory that activations take.
_PROMPT_TOKENS = 1024


@dataclass
class Row:
    """A reply that is being written. `tokens` begins with the prompt."""

    index: int
    tokens: list[int]
    written: int = field(default=0, init=False)


class _Newcomer(NamedTuple):
    """A prompt whose first `shared` tokens are in row `source`, and that is read up to `end`."""

    row: int
    source: int
    shared: int
    end: int


def _visible(positions: Tensor, length: int, window: int | None) -> Tensor:
    behind = positions[:, None] - torch.arange(length, device=positions.device)
    return (behind >= 0) & (behind < (window or length))


class _Cache:
    """Keys and values by layer, row, head and position.

    A step reads one sequence: each row's last token, then the new prompts' other unshared tokens.
    """

    def __init__(self, network: Any, rows: int, capacity: int) -> None:
        layers, heads, width = _cache_shape(network)
        shape = (layers, 2, rows, heads, capacity, width)
        self.memory = torch.zeros(shape, dtype=network.dtype, device=network.device)

    def plan(self, batch: Sequence[Row], newcomers: Sequence[_Newcomer]) -> tuple[Tensor, Tensor]:
        """Return the tokens of the next step, and their positions."""
        tokens, positions = [r.tokens[-1] for r in batch], [len(r.tokens) - 1 for r in batch]
        self.rows, self.length, self.newcomers = len(batch), max(positions) + 1, newcomers
        for row, _, shared, end in newcomers:
            tokens += batch[row].tokens[shared:end]
            positions += range(shared, end)
        ids, self.positions = torch.tensor([tokens, positions], device=self.memory.device)
        self.masks: dict[int | None, Tensor] = {}
        return ids[None], self.positions[None]

    def attend(
        self, layer: int, query: Tensor, new: Tensor, scale: float, window: int | None
    ) -> Tensor:
        """`query` is by token and head; `new` is by token, key or value, and head."""
        memory, rows, output = self.memory[layer], self.rows, torch.empty_like(query)
        start = rows
        for row, source, shared, end in self.newcomers:
            if shared:
                memory[:, row, :, :shared] = memory[:, source, :, :shared]
            if end > shared:
                own = slice(start, start := start + end - shared)
                memory[:, row, :, shared:end] = new[own].permute(1, 2, 0, 3)
                keys, values = memory[:, row, None, :, :end]
                output[own] = F.scaled_dot_product_attention(
                    query[own].transpose(0, 1)[None],
                    keys,
                    values,
                    _visible(self.positions[own], end, window),
                    scale=scale,
                    enable_gqa=True,
                )[0].transpose(0, 1)
        last = self.positions[:rows]
        memory[:, torch.arange(rows, device=last.device), :, last] = new[:rows]
        if window not in self.masks:
            self.masks[window] = _visible(last, self.length, window)[:, None, None]
        keys, values = memory[:, :rows, :, : self.length]
        # The query heads that share a key head go in as several queries of that one head.
        grouped = query[:rows].unflatten(1, (keys.shape[1], -1))
        output[:rows] = F.scaled_dot_product_attention(
            grouped, keys, values, self.masks[window], scale=scale
        ).flatten(1, 2)
        return output


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: None, **options: Any
) -> tuple[Tensor, None]:
    output = options["batch_cache"].attend(
        module.layer_idx,
        query[0].transpose(0, 1),
        torch.cat([key, value]).permute(2, 0, 1, 3),
        options["scaling"],
        options.get("sliding_window"),
    )
    return output[None], None


AttentionInterface.register("evenspeak", _attention)


def _cache_shape(network: Any) -> tuple[int, int, int]:
    config, width = network.config, network.model.layers[0].self_attn.head_dim
    return config.num_hidden_layers, config.num_key_value_heads, width


def _rows_that_fit(network: Any, capacity: int) -> int:
    device, (layers, heads, width) = network.device, _cache_shape(network)
    if device.type == "cuda":
        torch.cuda.empty_cache()
        room = torch.cuda.mem_get_info(device)[0] // 2
    else:
        room = min(psutil.virtual_memory().available // 3, 2 * 10**9)
    row_bytes = 2 * layers * heads * width * capacity * network.dtype.itemsize
    return int(max(1, min(_ROWS[device.type], room // row_bytes)))


def _overlap(one: list[int], other: list[int]) -> int:
    """Return the length of the longest start that both have."""
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def _admit(batch: list[Row], waiting: deque[Row], size: int) -> list[_Newcomer]:
    newcomers: list[_Newcomer] = []
    unread = 0
    while waiting and len(batch) < size and unread < _PROMPT_TOKENS:
        row = waiting.popleft()
        # A row's last token is not in the cache until this step has read it.
        overlaps = [_overlap(row.tokens[:-1], other.tokens[:-1]) for other in batch]
        shared = max(overlaps, default=0)
        source = overlaps.index(shared) if shared else 0
        newcomers.append(_Newcomer(len(batch), source, shared, len(row.tokens) - 1))
        unread += len(row.tokens) - 1 - shared
        batch.append(row)
    return newcomers


@torch.inference_mode()
def write_rows(
    network: Any,
    rows: Sequence[Row],
    max_tokens: int,
    stops: set[int],
    choose: Callable[[Sequence[Row], Tensor], list[int]],
) -> Iterator[tuple[int, list[int], bool]]:
    """Yield each row's index, its reply, and whether that was cut off, as soon as it ends.

    `choose` takes the batch and its scores, and returns a token for each row.
    """
    network.set_attn_implementation("evenspeak")
    capacity = max(len(row.tokens) for row in rows) + max_tokens
    size = min(len(rows), _rows_that_fit(network, capacity))
    cache = _Cache(network, size, capacity)
    # In this order, the prompts that share most are in the batch together.
    waiting = deque(sorted(rows, key=lambda row: row.tokens))
    batch: list[Row] = []
    while waiting or batch:
        ids, positions = cache.plan(batch, _admit(batch, waiting, size))
        scores = network(
            ids,
            position_ids=positions,
            use_cache=False,
            logits_to_keep=torch.arange(len(batch), device=ids.device),
            batch_cache=cache,
        ).logits[0]
        for place, token in reversed(list(enumerate(choose(batch, scores)))):
            row = batch[place]
            if token not in stops:
                row.tokens.append(token)
                row.written += 1
                if row.written < max_tokens:
                    continue
            yield row.index, row.tokens[len(row.tokens) - row.written :], token not in stops
            # The last row fills the gap, so that the batch is always the start of the cache.
            last = batch.pop()
            if last is not row:
                batch[place], used = last, slice(len(last.tokens))
                cache.memory[:, :, place, :, used] = cache.memory[:, :, len(batch), :, used]
