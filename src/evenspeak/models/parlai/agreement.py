"""Check on the spot that a converted model computes what ParlAI's does."""

from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from evenspeak.errors import InputError
from evenspeak.models.codec import Codec
from evenspeak.models.parlai.codec import UNKNOWN
from evenspeak.models.parlai.weights import END, PAD, START
from evenspeak.text.bins import BINS, control_token

_CONTROLS = [f"\n{control_token(bin)}" for bin in BINS]
_PROBES = [
    *(f"Good day, my Queen!\nI'm the king's well-known cook.{control}" for control in _CONTROLS),
    'She said: "that\'ll be 3.50, thanks"... and he paid (twice).',
    "A naïve café owner’s unquestionableness",
    "hi",
]
# Rounding in fp32 gives about 1e-4 at the paper's size. A misplaced weight gives 0.1 or more.
_LOGIT_TOLERANCE = 2e-3


def _refuse(source: Path, cause: str) -> InputError:
    return InputError(f"{source} was not converted: {cause}")


def _check_ids(agent: Any, codec: Codec, source: Path) -> None:
    for text, ours in zip(_PROBES, codec.encode(_PROBES), strict=True):
        if ours != (theirs := agent.dict.txt2vec(text)):
            cause = f"ParlAI encodes {text!r} as {theirs}, and evenspeak as {ours}."
            raise _refuse(source, f"{cause} Check that the model has its own dictionary files.")
    for text, ids in zip(_CONTROLS, codec.encode(_CONTROLS), strict=True):
        if UNKNOWN in ids:
            cause = f"the control token {text!r} becomes __unk__, so it could not steer the model."
            raise _refuse(source, f"{cause} Use a model whose dictionary can spell it.")


def _padded(rows: list[list[int]], limit: int) -> torch.Tensor:
    tensors = [torch.tensor(row[:limit]) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=PAD)


@torch.no_grad()
def _logit_gap(theirs: Any, ours: Any, codec: Codec) -> float:
    rows = codec.encode(_PROBES)
    limit = ours.config.max_position_embeddings
    contexts = _padded(rows, limit)
    labels = _padded([[*row, END] for row in reversed(rows)], limit)
    expected = theirs.eval()(contexts, ys=labels)[0]
    shifted = torch.cat([torch.full_like(labels[:, :1], START), labels[:, :-1]], dim=1)
    found = ours.eval()(contexts, contexts != PAD, shifted, use_cache=False).logits
    gaps = (found - expected)[labels != PAD].abs()
    gaps[:, START] = 0  # ParlAI bars this token inside the model; we do so when decoding.
    return float(gaps.max())


def check_agreement(agent: Any, model: torch.nn.Module, codec: Codec, source: Path) -> float:
    """Return the largest gap between the two models' logits, or raise if they disagree."""
    _check_ids(agent, codec, source)
    gap = _logit_gap(agent.model, model, codec)
    if not gap <= _LOGIT_TOLERANCE:  # NaN fails too.
        raise _refuse(
            source,
            f"its logits differ from ParlAI's by {gap:.3g}, and {_LOGIT_TOLERANCE} is allowed. "
            "Check that the weights are finite and that the architecture is the paper's.",
        )
    return gap
