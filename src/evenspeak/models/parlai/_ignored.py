"""Name the options saved with a ParlAI model that evenspeak ignores and that change results."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)

# No setting of ours reproduces these. evenspeak always acts as with the value given here.
FIXED: dict[str, Any] = {
    # How turns become the model's input.
    "delimiter": "\n",
    "history_size": -1,
    "history_reversed": False,
    "history_add_global_end_token": None,
    "person_tokens": False,
    "add_p1_after_newln": False,
    "split_lines": False,
    "use_reply": "label",
    "special_tok_lst": None,
    "dict_max_ngram_size": -1,
    # Training.
    "attention_dropout": 0,
    "relu_dropout": 0,
    "bpe_dropout": None,
    "adam_eps": 1e-8,
    "betas": [0.9, 0.999],
    "weight_decay": None,
    # Decoding.
    "beam_block_ngram": -1,
    "beam_context_block_ngram": -1,
    "beam_block_list_filename": None,
    "bpe_debug": False,
}
# The study's config decides these, under `training` and `decoding`.
FROM_THE_CONFIG = (
    *("truncate", "text_truncate", "label_truncate", "dropout", "fp16"),
    *("optimizer", "learningrate", "gradient_clip", "batchsize", "update_freq", "dynamic_batching"),
    *("lr_scheduler", "warmup_updates", "warmup_rate", "invsqrt_lr_decay_gamma"),
    *("inference", "beam_size", "beam_min_length", "beam_length_penalty"),
    *("topk", "topp", "temperature"),
)


def _differs(value: Any, usual: Any) -> bool:
    # ParlAI spells "off" as None, 0 or -1.
    off = (None, 0, -1, "")
    return bool(value != usual and not (value in off and usual in off))


def _flags(options: Mapping[str, Any]) -> str:
    return ", ".join(f"--{key.replace('_', '-')} {value!r}" for key, value in options.items())


def name_ignored(
    saved: Mapping[str, Any], defaults: Mapping[str, Any], source: Path
) -> dict[str, Any]:
    """Log the saved options that would change a result if ParlAI ran the model, and return them."""
    fixed = {k: saved[k] for k, usual in FIXED.items() if k in saved and _differs(saved[k], usual)}
    ours = {k: saved[k] for k in FROM_THE_CONFIG if k in saved and _differs(saved[k], defaults[k])}
    if fixed:
        log.warning(
            "Warning: %s was saved with %s. evenspeak ignores that and acts as with %s, so results "
            "may differ from those that ParlAI gives with the saved options.",
            *(source.name, _flags(fixed), _flags({key: FIXED[key] for key in fixed})),
        )
    if ours:
        log.info("The config's `training` and `decoding` replace the saved %s.", _flags(ours))
    return fixed | ours
