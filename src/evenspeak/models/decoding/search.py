"""Greedy, sampled and beam search. Greedy and beam search give the same tokens as ParlAI's."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from evenspeak.errors import InputError
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.decoding.steppers import Stepper

# Takes each row's example, its reply so far and its scores, and returns the scores to use.
Steering = Callable[[Tensor, Tensor, Tensor], Tensor]

# Dropping finished rows copies the cache, so it waits until this share of them has finished.
_DROP_AT = 0.2
# Looking for finished rows makes the host wait for the GPU, and then the GPU for the host.
_GPU_STEPS_A_LOOK = 4


class _Scorer:
    """Gives a stepper's scores, and says when to look for finished replies."""

    def __init__(self, stepper: Stepper, device: torch.device) -> None:
        self._stepper, self._steps = stepper, 0
        self._looks_every = 1 if device.type == "cpu" else _GPU_STEPS_A_LOOK
        self._has_nan = torch.zeros((), dtype=torch.bool, device=device)

    def __call__(self, tokens: Tensor | None) -> Tensor:
        scores = self._stepper.step(tokens).float()
        self._steps += 1
        # One NaN makes its whole row NaN, so checking one column is enough.
        self._has_nan |= scores[:, 0].isnan().any()
        if self.looks:
            self.check()
        return scores

    @property
    def looks(self) -> bool:
        return self._steps % self._looks_every == 0

    def check(self) -> None:
        if self._has_nan:
            raise InputError(
                "The model's scores became NaN, as some models' do in fp16. Set "
                "`decoding.precision: fp32`."
            )


def _sample(scores: Tensor, draws: Tensor, settings: DecodingSettings) -> Tensor:
    """Sample by inverse transform. Each row has its own draw, so the batch does not affect it."""
    best, tokens = scores.topk(min(settings.top_k, scores.shape[1]))
    chances = (best / settings.temperature).softmax(1)
    chances.masked_fill_(chances.cumsum(1) - chances >= settings.top_p, 0)
    running = chances.cumsum(1)
    place = (running < draws[:, None] * running[:, -1:]).sum(1, keepdim=True)
    return tokens.gather(1, place)[:, 0]


def pick_tokens(
    stepper: Stepper,
    draws: Tensor,
    end: int,
    settings: DecodingSettings,
    steer: Steering | None = None,
) -> list[list[int]]:
    """Return greedy or sampled replies. `draws` holds a number in [0, 1) for each row and step."""
    count, steps = len(draws), settings.max_tokens - 1
    written = torch.full((count, steps + 1), end, device=draws.device)
    examples = torch.arange(count, device=draws.device)
    finished = torch.zeros_like(examples, dtype=torch.bool)
    scorer, tokens = _Scorer(stepper, draws.device), None
    for step in range(steps):
        scores = scorer(tokens)
        if step < settings.min_tokens:
            scores[:, end] = -math.inf
        if steer:
            scores = steer(examples, written[examples, :step], scores)
        if settings.method == "sample":
            tokens = _sample(scores, draws[examples, step], settings)
        else:
            tokens = scores.max(1).indices
        written[:, step][examples] = tokens = tokens.masked_fill(finished, end)
        finished |= tokens == end
        if not scorer.looks:
            continue
        done = int(finished.sum())
        if done == len(examples):
            break
        if done >= _DROP_AT * len(examples):
            going = (~finished).nonzero()[:, 0]
            stepper.select(going, going)
            examples, tokens, finished = examples[going], tokens[going], finished[going]
    scorer.check()
    return [row[: row.index(end)] for row in written.tolist()]


class _Endings:
    """Each example's best finished hypothesis. It stays on the device until the search is over."""

    def __init__(self, examples: Tensor, end: int, settings: DecodingSettings) -> None:
        self._end, self._settings = end, settings
        self._count = torch.zeros_like(examples)
        self._top_has_ended = torch.zeros_like(examples, dtype=torch.bool)
        self._best_score = torch.full_like(examples, -math.inf, dtype=torch.float64)
        self._best = examples.new_full((len(examples), settings.max_tokens), end)

    def suffice(self, examples: Tensor) -> Tensor:
        return (self._top_has_ended & (self._count >= self._settings.beams))[examples]

    def add(self, examples: Tensor, written: Tensor, totals: Tensor) -> None:
        """Take those hypotheses of [example, beam, token] that have just ended."""
        ended = (written[:, :, -1] == self._end) & totals.isfinite()
        ended &= ~self.suffice(examples)[:, None]
        self._count[examples] += ended.sum(1)
        self._top_has_ended[examples] |= ended[:, 0]
        # Beams are in order of their totals, so the first that has ended is the best.
        has_ended, first = ended.max(1, keepdim=True)
        # ParlAI's length counts the start and end tokens.
        penalty = ((written.shape[2] + 2) / 6) ** self._settings.length_penalty
        score = totals.gather(1, first)[:, 0].double() / penalty
        better = has_ended[:, 0] & (score > self._best_score[examples])
        self._best_score[examples] = score.where(better, self._best_score[examples])
        self._keep(examples, written.take_along_dim(first[:, :, None], 1)[:, 0], better)

    def _keep(self, examples: Tensor, tokens: Tensor, wanted: Tensor) -> None:
        best = self._best[:, : tokens.shape[1]]
        best[examples] = tokens.where(wanted[:, None], best[examples])

    def replies(self, examples: Tensor, top: Tensor) -> list[list[int]]:
        """Return every example's reply. `top` is the first beam of those still searching."""
        # If no hypothesis has ended, the end token replaces the last token of the best one.
        self._keep(examples, top[:, :-1], self._count[examples] == 0)
        return [row[: row.index(self._end)] for row in self._best.tolist()]


def search_beams(
    stepper: Stepper,
    examples: Tensor,
    end: int,
    settings: DecodingSettings,
    steer: Steering | None = None,
) -> list[list[int]]:
    """Return the best reply of a beam search for each of `examples`, numbered from 0."""
    beams, device = settings.beams, examples.device
    endings, scorer = _Endings(examples, end, settings), _Scorer(stepper, device)
    totals = torch.zeros(len(examples), 1, device=device)
    written = examples.new_empty(len(examples), 0)
    tokens = None
    for step in range(settings.max_tokens):
        scores = scorer(tokens).log_softmax(1)
        (count, width), vocabulary = totals.shape, scores.shape[1]
        if step < settings.min_tokens:
            scores[:, end] = -math.inf
        if steer:
            scores = steer(examples.repeat_interleave(width), written, scores)
        totals, best = scores.add_(totals.view(-1, 1)).view(count, -1).topk(beams)
        rows = best // vocabulary + width * torch.arange(count, device=device)[:, None]
        picked = best % vocabulary
        written = torch.cat([written[rows], picked[:, :, None]], 2)
        endings.add(examples, written, totals)
        totals = totals.masked_fill(picked == end, -math.inf)

        if step == settings.max_tokens - 1:
            break
        kept = None
        if scorer.looks:
            going = (~endings.suffice(examples)).nonzero()[:, 0]
            if not len(going):
                break
            if count - len(going) >= _DROP_AT * count:
                kept = going
                examples, totals, rows = examples[kept], totals[kept], rows[kept]
                picked, written = picked[kept], written[kept]
        stepper.select(rows.flatten(), kept)
        tokens, written = picked.flatten(), written.flatten(0, 1)
    scorer.check()
    return endings.replies(examples, written[:, 0])
