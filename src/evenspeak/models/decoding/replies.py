"""Generate a reply to each context."""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from evenspeak.models.decoding._compiled import compiled_stepper, give_up
from evenspeak.models.decoding._fixed_cache import FixedCacheStepper
from evenspeak.models.decoding.search import Steering, pick_tokens, search_beams
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.decoding.steppers import Stepper, start_replies
from evenspeak.models.language_model import Ids, LanguageModel
from evenspeak.models.runtime.hardware import autocast, device_of, is_out_of_memory

log = logging.getLogger(__name__)


def sampling_draws(names: Sequence[str], seed: int, steps: int) -> np.ndarray:
    """Return each example's own random numbers, so that its reply does not depend on its batch."""
    rows = [np.random.default_rng([seed, zlib.crc32(n.encode())]).random(steps) for n in names]
    return np.array(rows, np.float32).reshape(len(names), steps)


def _search(
    model: LanguageModel,
    contexts: Sequence[Ids],
    batch: list[int],
    draws: np.ndarray,
    settings: DecodingSettings,
    steer: Steering | None,
    compiled: FixedCacheStepper | None,
) -> list[list[int]]:
    device = device_of(model)
    members = torch.tensor(batch, device=device)
    in_batch: Steering | None = None
    if steer:
        in_batch = lambda rows, written, scores: steer(members[rows], written, scores)  # noqa: E731
    chosen = [contexts[index] for index in batch]
    stepper: Stepper = compiled.start(chosen) if compiled else start_replies(model, chosen)
    if settings.method == "beam":
        rows = torch.arange(len(batch), device=device)
        return search_beams(stepper, rows, model.end_id, settings, in_batch)
    own_draws = torch.as_tensor(draws[batch]).to(device, non_blocking=True)
    return pick_tokens(stepper, own_draws, model.end_id, settings, in_batch)


@torch.no_grad()
def generate_ids(
    model: LanguageModel,
    contexts: Sequence[Ids],
    settings: DecodingSettings,
    names: Sequence[str] | None = None,
    seed: int = 0,
    steer: Steering | None = None,
) -> list[list[int]]:
    """Return each reply's tokens, without the end token. `names` and `seed` seed the sampling."""
    model.eval()
    settings = replace(settings, max_tokens=model.longest_reply(settings.max_tokens))
    draws = np.empty((len(contexts), 0))
    if settings.method == "sample":
        names = names or [str(index) for index in range(len(contexts))]
        draws = sampling_draws(names, seed, settings.max_tokens)
    # Longest first: batches then have little padding, and memory runs out at once if it ever will.
    waiting = sorted(range(len(contexts)), key=lambda index: -len(contexts[index]))
    replies: dict[int, list[int]] = {}
    with autocast(settings.precision, device_of(model)):
        compiled, size = compiled_stepper(model, contexts, settings)
        while batch := waiting[len(replies) : len(replies) + size]:
            try:
                found = _search(model, contexts, batch, draws, settings, steer, compiled)
            except RuntimeError as error:
                if (len(batch) == 1 and not compiled) or not is_out_of_memory(error):
                    raise
                if compiled:
                    give_up(model, "its caches leave too little memory.")
                    compiled, size = None, settings.batch_size
                else:
                    size = len(batch) // 2
                    log.warning("Out of memory: now decoding %d replies at a time.", size)
            else:
                replies.update(zip(batch, found, strict=True))
    return [replies[index] for index in range(len(contexts))]
