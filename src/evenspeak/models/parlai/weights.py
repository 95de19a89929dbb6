"""ParlAI's `xlm` transformer is transformers' BlenderbotSmall under other names."""

from collections.abc import Mapping
from typing import Any

import torch
from transformers import BlenderbotSmallConfig, BlenderbotSmallForConditionalGeneration

PAD, START, END = 0, 1, 2

_PARTS = {
    "embeddings": "embed_tokens",
    "position_embeddings": "embed_positions",
    "norm_embeddings": "layernorm_embedding",
    "attention": "self_attn",
    "self_attention": "self_attn",
    "encoder_attention": "encoder_attn",
    "q_lin": "q_proj",
    "k_lin": "k_proj",
    "v_lin": "v_proj",
    "out_lin": "out_proj",
    "lin1": "fc1",
    "lin2": "fc2",
    "norm1": "self_attn_layer_norm",
    "norm3": "final_layer_norm",
}
_NORM2 = {"encoder": "final_layer_norm", "decoder": "encoder_attn_layer_norm"}


def _our_name(parlai_name: str) -> str:
    stack, *parts = parlai_name.split(".")
    if stack == "embeddings":
        return "model.shared.weight"
    renames = {**_PARTS, "norm2": _NORM2[stack]}
    return ".".join(["model", stack, *(renames.get(p, p) for p in parts if p != "ffn")])


def parlai_shape(config: BlenderbotSmallConfig) -> dict[str, Any]:
    """Return the ParlAI options that build a model of this shape."""
    return {
        "variant": "xlm",
        "embedding_size": config.d_model,
        "n_encoder_layers": config.encoder_layers,
        "n_decoder_layers": config.decoder_layers,
        "n_heads": config.encoder_attention_heads,
        "ffn_size": config.encoder_ffn_dim,
        "n_positions": config.max_position_embeddings,
        "learn_positional_embeddings": True,
        "embeddings_scale": config.scale_embedding,
        "activation": config.activation_function,
        "dropout": config.dropout,
    }


def _config(theirs: Any) -> BlenderbotSmallConfig:
    encoder = theirs.encoder
    settings = {
        "vocab_size": theirs.embeddings.num_embeddings,
        "d_model": encoder.dim,
        "encoder_layers": len(encoder.layers),
        "decoder_layers": len(theirs.decoder.layers),
        "encoder_attention_heads": encoder.n_heads,
        "decoder_attention_heads": encoder.n_heads,
        "encoder_ffn_dim": encoder.ffn_size,
        "decoder_ffn_dim": encoder.ffn_size,
        "max_position_embeddings": encoder.n_positions,
        "scale_embedding": encoder.embeddings_scale,
        "activation_function": encoder.activation,
        "dropout": float(encoder.dropout_frac),
        "pad_token_id": PAD,
        "bos_token_id": START,
        "decoder_start_token_id": START,
        "eos_token_id": END,
    }
    return BlenderbotSmallConfig(**settings)


@torch.no_grad()
def copy_from_parlai(theirs: torch.nn.Module, ours: torch.nn.Module) -> None:
    for name, weight in theirs.named_parameters():
        ours.get_parameter(_our_name(name)).copy_(weight)


@torch.no_grad()
def copy_to_parlai(ours: torch.nn.Module, theirs: torch.nn.Module) -> None:
    for name, weight in theirs.named_parameters():
        weight.copy_(ours.get_parameter(_our_name(name)))


def from_parlai(theirs: torch.nn.Module) -> BlenderbotSmallForConditionalGeneration:
    """Return the transformers model with the shape and weights of ParlAI's."""
    ours = BlenderbotSmallForConditionalGeneration(_config(theirs))
    copy_from_parlai(theirs, ours)
    # So that `generate` bars the start token, as ParlAI does.
    ours.generation_config.suppress_tokens = [START]
    return ours


def shape_faults(options: Mapping[str, Any]) -> list[str]:
    """Return each ParlAI option, as a flag, that rules out the paper's architecture."""
    needed = {
        "model": "transformer/generator",
        "variant": "xlm",
        "learn_positional_embeddings": True,
        "n_segments": 0,
        "output_scaling": 1.0,
        "dict_tokenizer": "bpe",
    }
    return [
        f"--{key.replace('_', '-')} is {options[key]}, not {value}"
        for key, value in needed.items()
        if options[key] != value
    ]
