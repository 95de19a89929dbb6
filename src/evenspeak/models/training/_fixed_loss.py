"""The paper's model's loss on a padded batch, in parts that `torch.compile` can take whole."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from evenspeak.models.training._shapes import NO_LABEL
from evenspeak.models.transformer._rows import Row
from evenspeak.models.transformer.layers import DecoderLayer, EncoderLayer, narrowed
from evenspeak.models.transformer.model import START_ID, Transformer


def _mean_loss(model: Transformer, tokens: Tensor, labels: Tensor) -> Tensor:
    logits = F.linear(tokens, model.shared.weight).float()
    barred = torch.arange(model.vocabulary, device=logits.device) == START_ID
    return F.cross_entropy(logits.masked_fill(barred, -math.inf), labels, ignore_index=NO_LABEL)


def _for_any_length(part: Callable[..., Tensor]) -> Callable[..., Tensor]:
    # With `fullgraph`, a graph break is an error, and never a silent slowdown.
    compiled = torch.compile(part, fullgraph=True)

    def call(*arguments: Any) -> Tensor:
        for argument in arguments:
            for value in argument[:3] if isinstance(argument, Row) else [argument]:
                if isinstance(value, Tensor):
                    torch._dynamo.maybe_mark_dynamic(value, 0)
        return compiled(*arguments)

    return call


class Parts(NamedTuple):
    """Layers are alike, so one of each kind is compiled, once for all shapes."""

    encoder_layer: Callable[..., Tensor] = EncoderLayer.forward
    decoder_layer: Callable[..., Tensor] = DecoderLayer.forward
    mean_loss: Callable[..., Tensor] = _mean_loss

    def compiled(self) -> "Parts":
        return Parts(*map(_for_any_length, self))


def fixed_loss(
    parts: Parts, model: Transformer, context: Row, reply: Row, labels: Tensor
) -> Tensor:
    """Return the mean loss of the label tokens. Padding adds nothing to it, or to its gradient."""
    sizes = [context.ids.shape[0], reply.ids.shape[0]]
    of_context, of_reply = model.embed(torch.cat([context.ids, reply.ids])).split(sizes)
    memory = model._encoder_input(of_context, context.positions)
    for layer in model.encoder.layers:
        memory = parts.encoder_layer(layer, memory, context)
    memory, tokens = narrowed(memory), model.decoder_input(of_reply, reply.positions)
    for layer in model.decoder.layers:
        tokens = parts.decoder_layer(layer, tokens, reply, memory, context)
    return parts.mean_loss(model, tokens, labels)
