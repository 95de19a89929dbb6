"""The paper's decoder with caches of a fixed size, so that a CUDA graph can replay its step."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Self, cast

import numpy as np
import torch
from torch import Tensor, nn

from evenspeak.models.decoding._one_query import attend_to_runs
from evenspeak.models.language_model import Ids
from evenspeak.models.packing import Packed
from evenspeak.models.runtime._graphs import Recorder, pinned
from evenspeak.models.transformer._rows import Row, has_flash_attention, row_arrays
from evenspeak.models.transformer.layers import DecoderLayer, narrowed
from evenspeak.models.transformer.model import START_ID, Transformer

# Graphs are recorded for multiples of this many rows.
_ROWS_A_GRAPH = 128


class Room(NamedTuple):
    """What the caches hold: replies, the tokens of each, and the tokens of all contexts."""

    rows: int
    steps: int
    context_tokens: int


class FixedCacheStepper:
    """A `Stepper` that serves batch after batch. Use it under `autocast` to its `dtype`."""

    def __init__(self, model: Transformer, dtype: torch.dtype, room: Room) -> None:
        self.dtype, self.room = dtype, room
        self.device = device = model.shared.weight.device
        # A copy, whose products' weights are cast once, and not in every replay.
        with device:
            self._model = Transformer(model.shape, model.codec).requires_grad_(False).eval()
            for module in self._model.modules():
                if isinstance(module, nn.Linear):
                    module.to(dtype)
            self._layers = cast(list[DecoderLayer], list(self._model.decoder.layers))
            # [layer, key or value, token, width]
            each, width = (len(self._layers), 2), model.shape.width
            self._contexts = torch.zeros(*each, room.context_tokens, width, dtype=dtype)
            self._written = torch.zeros(*each, room.rows * room.steps, width, dtype=dtype)
            self._own_starts = torch.arange(room.rows) * room.steps
            # Each row's context, as its start and length. An example's beams share one.
            self._runs = torch.tensor([[0], [1]]).repeat(1, room.rows)
            self._tokens = torch.zeros(room.rows, dtype=torch.long)
            self._position = torch.zeros(1, dtype=torch.long)
            self._logits = torch.empty(room.rows, model.vocabulary, dtype=dtype)
        self._rows = self._steps = 0
        self._recorder = Recorder(device)
        self._replays: dict[int, Callable[[], None]] = {}
        self.follow(model)
        # If the attention kernel cannot be built, that shows here.
        self._recorder.rehearse(partial(self._advance, 1))

    def follow(self, model: Transformer) -> None:
        """Take the model's present weights."""
        torch._foreach_copy_(list(self._model.parameters()), list(model.parameters()))

    def start(self, contexts: Sequence[Ids]) -> Self:
        """Read a batch's contexts, and begin a row for each."""
        model, lengths = self._model, np.array([len(context) for context in contexts])
        layout: Packed | Row
        if has_flash_attention(self.device, self.dtype, model.shape.width // model.shape.heads):
            ids, positions, owners, starts = map(self._sent, row_arrays(contexts))
            layout = Row(ids, positions, owners, starts, int(lengths.max()))
        else:
            layout = Packed(contexts, self.device)
        memory = model.encode(model.embed(layout.ids), layout)
        for layer, (keys, values) in zip(self._layers, self._contexts, strict=True):
            keys[: len(memory)] = layer.encoder_attn.k_proj(memory)
            values[: len(memory)] = layer.encoder_attn.v_proj(memory)
        self._rows, self._steps = len(contexts), 0
        self._runs[:, : self._rows] = self._sent(np.stack([lengths.cumsum() - lengths, lengths]))
        return self

    def _sent(self, array: np.ndarray) -> Tensor:
        return pinned(array, self.device).to(self.device, non_blocking=True)

    def step(self, tokens: Tensor | None) -> Tensor:
        self._tokens[: self._rows] = START_ID if tokens is None else tokens
        self._position.fill_(self._steps)
        self._steps += 1
        # Spare rows compute on what an earlier batch left there, and nothing reads their logits.
        rows = min(-(-self._rows // _ROWS_A_GRAPH) * _ROWS_A_GRAPH, self.room.rows)
        if rows in self._replays:
            self._replays[rows]()
        else:
            self._recorder.rehearse(partial(self._advance, rows))
            self._replays[rows] = self._recorder.record(partial(self._advance, rows))
        return self._logits[: self._rows]

    def _advance(self, rows: int) -> None:
        model, heads = self._model, self._model.shape.heads
        state = model.decoder_input(model.embed(self._tokens[:rows]), self._position)
        starts = self._own_starts[:rows]
        newest, lengths = starts + self._position, (self._position + 1).repeat(rows)
        context_starts, context_lengths = self._runs[:, :rows]
        for layer, written, seen in zip(self._layers, self._written, self._contexts, strict=True):
            own, cross, read = layer.self_attn, layer.encoder_attn, narrowed(state)
            written[0].index_copy_(0, newest, own.k_proj(read))
            written[1].index_copy_(0, newest, own.v_proj(read))
            mixed = attend_to_runs(own.q_proj(read), written[0], written[1], starts, lengths, heads)
            state = layer.self_attn_layer_norm(state + own.out_proj(mixed))
            mixed = attend_to_runs(
                cross.q_proj(state), seen[0], seen[1], context_starts, context_lengths, heads
            )
            state = layer.feed_forward(layer.encoder_attn_layer_norm(state + cross.out_proj(mixed)))
        self._logits[:rows] = model.output(state)

    def select(self, rows: Tensor, examples: Tensor | None) -> None:
        self._rows = len(rows)
        by_row = torch.unflatten(self._written, 2, (self.room.rows, -1))[:, :, :, : self._steps]
        by_row[:, :, : len(rows)] = by_row[:, :, rows]
        self._runs[:, : len(rows)] = self._runs[:, rows]
