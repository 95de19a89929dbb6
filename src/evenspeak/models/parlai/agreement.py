"""Check that a converted or exported model gives the same ids and predictions as ParlAI's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from evenspeak.errors import InputError
from evenspeak.models.language_model import Example, Ids
from evenspeak.models.parlai.codec import UNKNOWN
from evenspeak.models.transformer.model import PAD_ID, START_ID, Transformer
from evenspeak.text.bins import BINS, control_token

_CONTROLS = [f"\n{control_token(bin)}" for bin in BINS]
_PROBES = [
    *(f"Good day, my Queen!\nI'm the king's well-known cook.{control}" for control in _CONTROLS),
    'She said: "that\'ll be 3.50, thanks"... and he paid (twice).',
    "A naïve café owner’s unquestionableness",
    "hi",
]
# A trained model has large logits, whose rounding is large too, and changes no prediction. So the
# predictions are judged: the perplexity, as a share, and the probabilities of each next token.
_PERPLEXITY_TOLERANCE, _PROBABILITY_TOLERANCE = 1e-3, 5e-3
_LOGIT_TOLERANCE = 2e-3


@dataclass(frozen=True)
class _Agreement:
    """How closely an implementation predicts what ParlAI does."""

    tokens: int
    perplexity: float
    parlai_perplexity: float
    # At how many of the tokens the likeliest is ParlAI's, or ties with it.
    same_next_token: int
    # The largest total variation distance between the two distributions of a next token.
    probability_gap: float

    def holds(self) -> bool:
        # A NaN fails each of these.
        return (
            abs(self.perplexity / self.parlai_perplexity - 1) <= _PERPLEXITY_TOLERANCE
            and self.same_next_token == self.tokens
            and self.probability_gap <= _PROBABILITY_TOLERANCE
        )

    def __str__(self) -> str:
        return (
            f"a perplexity of {self.perplexity:.6g} against ParlAI's {self.parlai_perplexity:.6g}, "
            f"the same next token at {self.same_next_token} of {self.tokens} places, and "
            f"probabilities within {self.probability_gap:.1e}"
        )


def check_ids(agent: Any, model: Transformer, source: Path) -> None:
    """Raise unless both sides give the same token ids, and can spell each control token."""
    for text, ours in zip(_PROBES, model.codec.encode(_PROBES), strict=True):
        if ours != (theirs := agent.dict.txt2vec(text)):
            raise InputError(
                f"{source}: ParlAI encodes {text!r} as {theirs}, and evenspeak as {ours}. "
                "Check that the model has its own dictionary files."
            )
    for text, ids in zip(_CONTROLS, model.codec.encode(_CONTROLS), strict=True):
        if UNKNOWN in ids:
            raise InputError(
                f"{source}: the control token {text!r} becomes __unk__, so it could not steer the "
                "model. Use a model whose dictionary can spell it."
            )


def padded(rows: Sequence[Ids]) -> Tensor:
    tensors = [torch.tensor(row, dtype=torch.long) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=PAD_ID)


class LogitCheck:
    """ParlAI's logits for a few examples, as the reference for other implementations."""

    @torch.no_grad()
    def __init__(self, agent: Any, model: Transformer, source: Path) -> None:
        contexts = model.encode_contexts([[text] for text in _PROBES], [None] * len(_PROBES), 64)
        labels = model.encode_labels(_PROBES[::-1], 64)
        # One more example is as long as the paper's can be, since errors grow with length.
        contexts += model.encode_contexts([_PROBES * 20], [None], 512)
        labels += model.encode_labels([" ".join(_PROBES * 5)], 128)
        self.examples = list(map(Example, contexts, labels))
        self.contexts, self.labels = padded(contexts), padded(labels)
        # One at a time, since logits for the padding would take a gigabyte.
        theirs = agent.model.eval()
        self._expected = torch.cat(
            [
                theirs(padded([context]), ys=padded([label]))[0][0]
                for context, label in self.examples
            ]
        )
        self._source = source

    def gap(self, logits: Tensor) -> float:
        """Return the largest difference from ParlAI, given the logits of each label token."""
        gaps = (logits.detach() - self._expected).abs()
        gaps[:, START_ID] = 0  # Each side masks the start token with a different value.
        return float(gaps.max())

    def require(self, gap: float, name: str) -> float:
        """Return `gap`, or raise if it is over 0.002. A conversion is not held to this."""
        if not gap <= _LOGIT_TOLERANCE:  # NaN fails too.
            raise InputError(
                f"{self._source}: in {name} the logits differ from ParlAI's by {gap:.3g}, and "
                f"{_LOGIT_TOLERANCE} is allowed, so nothing was written. Check that the weights "
                "are finite and that the architecture is the paper's."
            )
        return gap

    def _compare(self, logits: Tensor) -> _Agreement:
        barred = torch.tensor([START_ID])
        ours, theirs = (
            each.detach().index_fill(1, barred, -math.inf).log_softmax(1)
            for each in (logits, self._expected)
        )
        labels = self.labels[self.labels != PAD_ID][:, None]
        # Rounding may settle a near tie either way.
        behind = theirs.amax(1) - theirs.gather(1, ours.argmax(1, keepdim=True))[:, 0]
        return _Agreement(
            tokens=len(labels),
            perplexity=float(ours.gather(1, labels).double().mean().neg().exp()),
            parlai_perplexity=float(theirs.gather(1, labels).double().mean().neg().exp()),
            same_next_token=int((behind <= 2 * _PROBABILITY_TOLERANCE).sum()),
            probability_gap=float((ours.exp() - theirs.exp()).abs().sum(1).max()) / 2,
        )

    def _require_agreement(self, logits: Tensor, name: str) -> _Agreement:
        if not (agreement := self._compare(logits)).holds():
            raise InputError(
                f"{self._source}: in {name} the logits differ from ParlAI's enough to change "
                f"predictions, so nothing was written. They give {agreement}. Allowed are "
                f"{_PERPLEXITY_TOLERANCE:.1%} in perplexity and {_PROBABILITY_TOLERANCE} in "
                "probability. Check that the weights are finite and that the architecture is the "
                "paper's."
            )
        return agreement

    @torch.no_grad()
    def require_ours(self, model: Transformer) -> float:
        """Raise unless `model` predicts as ParlAI does. Return the largest gap in a logit."""
        logits = model.eval().logits(self.examples)
        self._require_agreement(logits, "evenspeak")
        return self.gap(logits)
