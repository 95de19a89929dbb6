"""The paper's model: ParlAI's `xlm` transformer, stored as `transformers`' BlenderbotSmall."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F

from evenspeak.models.codec import Codec
from evenspeak.models.language_model import Example, LanguageModel
from evenspeak.models.packing import Packed
from evenspeak.models.runtime._graphs import pinned
from evenspeak.models.transformer._rows import Row
from evenspeak.models.transformer.cross_entropy import token_losses
from evenspeak.models.transformer.layers import (
    Architecture,
    DecoderLayer,
    Dropout,
    EncoderLayer,
    narrowed,
)

PAD_ID, START_ID, END_ID = 0, 1, 2
_CONFIG_KEYS = {
    "d_model": "width",
    "encoder_attention_heads": "heads",
    "decoder_attention_heads": "heads",
    "encoder_ffn_dim": "feed_forward",
    "decoder_ffn_dim": "feed_forward",
    "encoder_layers": "encoder_layers",
    "decoder_layers": "decoder_layers",
    "vocab_size": "vocabulary",
    "max_position_embeddings": "positions",
}
_SPECIAL_IDS = {
    "pad_token_id": PAD_ID,
    "bos_token_id": START_ID,
    "decoder_start_token_id": START_ID,
    "eos_token_id": END_ID,
}


def _embedding(rows: int, width: int) -> nn.Embedding:
    # Left unfilled: `initialise` or a checkpoint fills it.
    return nn.Embedding(rows, width, _weight=torch.empty(rows, width))


class _Stack(nn.Module):
    def __init__(self, shape: Architecture, layers: Sequence[nn.Module]) -> None:
        super().__init__()
        self.embed_positions = _embedding(shape.positions, shape.width)
        self.layernorm_embedding = nn.LayerNorm(shape.width)
        self.layers = nn.ModuleList(layers)


class Transformer(LanguageModel):
    """An encoder and decoder with one embedding for their inputs and the output."""

    def __init__(self, shape: Architecture, codec: Codec) -> None:
        super().__init__()
        self.shape, self.codec, self.end_id, self.positions = shape, codec, END_ID, shape.positions
        self.vocabulary = shape.vocabulary
        self.shared = _embedding(shape.vocabulary, shape.width)
        self.encoder = _Stack(shape, [EncoderLayer(shape) for _ in range(shape.encoder_layers)])
        self.decoder = _Stack(shape, [DecoderLayer(shape) for _ in range(shape.decoder_layers)])
        self.dropout = Dropout(0.0)

    def initialise(self, seed: int) -> Self:
        """Draw fresh weights."""
        generator = torch.Generator().manual_seed(seed)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight, gain=0.5, generator=generator)
                nn.init.zeros_(module.bias)
            elif isinstance(module, nn.Embedding):
                # Position vectors need a scale near that of the token vectors that they are added
                # to.
                spread = 0.5 * self.shape.width**-0.5 if module is self.shared else 0.3
                nn.init.normal_(module.weight, std=spread, generator=generator)
        return self

    def set_dropout(self, rate: float) -> None:
        for module in self.modules():
            if isinstance(module, Dropout):
                module.p = rate

    def embed(self, ids: Tensor, sparse: bool = False) -> Tensor:
        return F.embedding(ids, self.shared.weight, sparse=sparse) * math.sqrt(self.shape.width)

    def _encoder_input(self, embedded: Tensor, positions: Tensor) -> Tensor:
        placed = embedded + self.encoder.embed_positions(positions)
        tokens: Tensor = self.dropout(self.encoder.layernorm_embedding(placed))
        return tokens

    def encode(self, embedded: Tensor, context: Packed | Row) -> Tensor:
        """Return the encoder's vector for each token of the contexts."""
        tokens = self._encoder_input(embedded, context.positions)
        for layer in self.encoder.layers:
            tokens = layer(tokens, context)
        return narrowed(tokens)

    def decoder_input(self, embedded: Tensor, positions: Tensor) -> Tensor:
        # Unlike the encoder, ParlAI's decoder normalises before it adds the positions.
        normed = self.decoder.layernorm_embedding(embedded)
        tokens: Tensor = self.dropout(normed + self.decoder.embed_positions(positions))
        return tokens

    def output(self, tokens: Tensor) -> Tensor:
        """Return logits. As in ParlAI, the start token can never come next."""
        logits = F.linear(tokens, self.shared.weight)
        with torch.no_grad():
            logits[:, START_ID] = -math.inf
        return logits

    def logits(self, examples: Sequence[Example]) -> Tensor:
        """Return the logits for each label token, given the tokens before it."""
        device = self.shared.weight.device
        context = Packed([example.context for example in examples], device)
        reply = Packed([np.append(START_ID, example.label[:-1]) for example in examples], device)
        # Each look-up has a dense gradient as large as the embedding, so context and reply share
        # one. On a CPU even that is slow, so the gradient is sparse, and is added to the output
        # layer's.
        embedded = self.embed(torch.cat([context.ids, reply.ids]), sparse=device.type == "cpu")
        memory = self.encode(embedded[: len(context.ids)], context)
        tokens = self.decoder_input(embedded[len(context.ids) :], reply.positions)
        for layer in self.decoder.layers:
            tokens = layer(tokens, reply, memory, context)
        return self.output(tokens)

    def forward(self, examples: Sequence[Example]) -> Tensor:
        logits = self.logits(examples)
        labels = pinned(np.concatenate([example.label for example in examples]), logits.device)
        return token_losses(logits, labels.to(logits.device, non_blocking=True).long())

    def save(self, folder: Path) -> None:
        weights = {f"model.{name}": weight.cpu() for name, weight in self.state_dict().items()}
        weights["final_logits_bias"] = torch.zeros(1, self.shape.vocabulary)
        weights["final_logits_bias"][0, START_ID] = -1e4
        save_file(weights, folder / "model.safetensors", {"format": "pt"})
        config = {
            "architectures": ["BlenderbotSmallForConditionalGeneration"],
            "model_type": "blenderbot-small",
            "activation_function": "gelu",
            "scale_embedding": True,
            "dropout": self.dropout.p,
            **_SPECIAL_IDS,
            **{key: getattr(self.shape, field) for key, field in _CONFIG_KEYS.items()},
        }
        generation = {**_SPECIAL_IDS, "suppress_tokens": [START_ID]}
        for name, content in (("config", config), ("generation_config", generation)):
            (folder / f"{name}.json").write_text(json.dumps(content, indent=2), encoding="utf-8")
        self.codec.save(folder)

    @classmethod
    def load(cls, folder: Path, codec: Codec) -> Self:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        model = cls(Architecture(**{f: config[key] for key, f in _CONFIG_KEYS.items()}), codec)
        stored = load_file(folder / "model.safetensors")
        model.load_state_dict({name: stored[f"model.{name}"] for name in model.state_dict()})
        return model
