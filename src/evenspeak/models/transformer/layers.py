"""The layers of the paper's transformer, over packed tokens.

Attribute names are those of `transformers`' BlenderbotSmall, so that weights need no renaming.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from evenspeak.models.packing import Packed
from evenspeak.models.transformer._rows import Row, attend_in_rows
from evenspeak.models.transformer.cpu_attention import attend_on_cpu

_Layout = TypeVar("_Layout", Packed, Row)


@dataclass(frozen=True)
class Architecture:
    """A model's shape. The defaults are the demo's; `PAPER_ARCHITECTURE` is the paper's."""

    width: int = 128
    heads: int = 4
    feed_forward: int = 512
    encoder_layers: int = 1
    decoder_layers: int = 2
    vocabulary: int = 4096
    positions: int = 512
    lower_case: bool = True


PAPER_ARCHITECTURE = Architecture(512, 16, 2048, 8, 8, 54_944, 512)


def narrowed(tokens: Tensor) -> Tensor:
    """Cast to autocast's precision once. Otherwise each layer that reads `tokens` keeps a copy."""
    kind = tokens.device.type
    return tokens.to(torch.get_autocast_dtype(kind)) if torch.is_autocast_enabled(kind) else tokens


class Dropout(nn.Dropout):
    """Faster dropout for a CPU.

    torch draws a mask one number at a time. This cuts four numbers from each 64 random bits.
    """

    def forward(self, input: Tensor) -> Tensor:
        if torch.compiler.is_compiling() or not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        # Seeded by torch, so that its seed alone decides a run.
        bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-input.numel() // 4))
        draws = torch.from_numpy(bits.view(np.int16)[: input.numel()]).view(input.shape)
        kept: Tensor = draws >= min(round(self.p * 2**16) - 2**15, 2**15 - 1)
        # Multiplying is vectorised, and masked_fill is not.
        output: Tensor = (input * kept.view(torch.uint8).to(input.dtype)).div_(1 - self.p)
        return output


class Attention(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads = shape.heads
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (
            nn.Linear(shape.width, shape.width) for _ in range(4)
        )

    def split_heads(self, padded: Tensor) -> Tensor:
        by_head: Tensor = padded.unflatten(-1, (self.heads, -1))
        return by_head.transpose(1, 2)

    def keys_and_values(self, tokens: Tensor, layout: Packed) -> tuple[Tensor, Tensor]:
        keys, values = layout.pad(self.k_proj(tokens)), layout.pad(self.v_proj(tokens))
        return self.split_heads(keys), self.split_heads(values)

    def attend(
        self,
        queries: Tensor,
        keys: Tensor,
        values: Tensor,
        mask: Tensor | None = None,
        causal: bool = False,
    ) -> Tensor:
        queries = self.split_heads(queries)
        if queries.is_cpu:
            mixed = attend_on_cpu(queries, keys, values, mask, causal)
        else:
            mixed = F.scaled_dot_product_attention(queries, keys, values, mask, is_causal=causal)
        return mixed.transpose(1, 2).flatten(2)

    def forward(
        self, tokens: Tensor, layout: _Layout, seen: Tensor, seen_layout: _Layout, causal: bool
    ) -> Tensor:
        projected = self.q_proj(tokens), self.k_proj(seen), self.v_proj(seen)
        if isinstance(layout, Row):
            queries, keys, values = (part.unflatten(1, (self.heads, -1)) for part in projected)
            mixed = attend_in_rows(queries, keys, values, layout, seen_layout, causal).flatten(1)
        elif (size := seen_layout.at_once) >= layout.count:
            mixed = self._mix(*projected, layout, seen_layout, causal)
        else:
            own, other = layout.groups(size), seen_layout.groups(size)
            asking, keyed, valued = (
                rows.split([len(group.ids) for group in groups])
                for rows, groups in zip(projected, (own, other, other), strict=True)
            )
            parts = zip(asking, keyed, valued, own, other, strict=True)
            mixed = torch.cat([self._mix(*part, causal) for part in parts])
        output: Tensor = self.out_proj(mixed)
        return output

    def _mix(
        self, queries: Tensor, keys: Tensor, values: Tensor, own: Packed, seen: Packed, causal: bool
    ) -> Tensor:
        keys, values = self.split_heads(seen.pad(keys)), self.split_heads(seen.pad(values))
        # Padding follows the real tokens, so a causal mask hides it already.
        mask = None if causal else seen.key_mask
        return own.unpad(self.attend(own.pad(queries), keys, values, mask, causal))


class _Layer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.self_attn = Attention(shape)
        self.self_attn_layer_norm = nn.LayerNorm(shape.width)
        self.fc1 = nn.Linear(shape.width, shape.feed_forward)
        self.fc2 = nn.Linear(shape.feed_forward, shape.width)
        self.final_layer_norm = nn.LayerNorm(shape.width)
        self.dropout = Dropout(0.0)

    def feed_forward(self, tokens: Tensor) -> Tensor:
        change = self.fc2(F.gelu(self.fc1(tokens)))
        output: Tensor = self.final_layer_norm(tokens + self.dropout(change))
        return output


class EncoderLayer(_Layer):
    def forward(self, tokens: Tensor, layout: _Layout) -> Tensor:
        read = narrowed(tokens)
        change = self.self_attn(read, layout, read, layout, causal=False)
        return self.feed_forward(self.self_attn_layer_norm(tokens + self.dropout(change)))


class DecoderLayer(_Layer):
    def __init__(self, shape: Architecture) -> None:
        super().__init__(shape)
        self.encoder_attn = Attention(shape)
        self.encoder_attn_layer_norm = nn.LayerNorm(shape.width)

    def forward(self, tokens: Tensor, layout: _Layout, memory: Tensor, context: _Layout) -> Tensor:
        read = narrowed(tokens)
        change = self.self_attn(read, layout, read, layout, causal=True)
        tokens = self.self_attn_layer_norm(tokens + self.dropout(change))
        change = self.encoder_attn(tokens, layout, memory, context, causal=False)
        return self.feed_forward(self.encoder_attn_layer_norm(tokens + self.dropout(change)))
