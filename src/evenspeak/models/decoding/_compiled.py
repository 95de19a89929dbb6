"""Apply `decoding.compile`, and keep each model's graphs from one call to the next."""

import logging
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import torch

from evenspeak.models.decoding._fixed_cache import FixedCacheStepper, Room
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.language_model import Ids, LanguageModel
from evenspeak.models.runtime._graphs import gist
from evenspeak.models.runtime.hardware import device_of
from evenspeak.models.transformer.layers import narrowed
from evenspeak.models.transformer.model import Transformer

log = logging.getLogger(__name__)

# A step's kernels are small, so a GPU has room for many rows in each.
_GPU_ROWS = 512

# None stands for a model with which it has failed.
_kept: WeakKeyDictionary[LanguageModel, FixedCacheStepper | None] = WeakKeyDictionary()


def give_up(model: LanguageModel, reason: object) -> None:
    _kept[model] = None
    log.warning("Decoding is not compiled: %s", gist(reason))


def compiled_stepper(
    model: LanguageModel, contexts: Sequence[Ids], settings: DecodingSettings
) -> tuple[FixedCacheStepper | None, int]:
    """Return a stepper with room for any batch of `contexts`, or None; and the batch size.

    Call it under `autocast`.
    """
    device, plain = device_of(model), (None, settings.batch_size)
    if not (settings.compile and contexts) or (model in _kept and _kept[model] is None):
        return plain
    if not isinstance(model, Transformer):
        give_up(model, "only the paper's architecture can be.")
        return plain

    beams = settings.beams if settings.method == "beam" else 1
    size = max(settings.batch_size, _GPU_ROWS // beams if device.type == "cuda" else 1)
    longest = sorted(map(len, contexts))[-size:]
    room = Room(len(longest) * beams, settings.max_tokens, sum(longest))
    dtype = narrowed(torch.empty(0, device=device)).dtype
    kept = _kept.pop(model, None)
    if kept and (kept.device, kept.dtype) == (device, dtype):
        room = Room(*map(max, room, kept.room))
        if room == kept.room:
            kept.follow(model)
            _kept[model] = kept
            return kept, size
    del kept
    try:
        # With tokens to spare, since the next call's longest contexts may be a little longer.
        room = room._replace(context_tokens=room.context_tokens * 5 // 4)
        _kept[model] = FixedCacheStepper(model, dtype, room)
    # No Triton, no C compiler, too old a card and too little memory each raise their own class.
    except Exception as error:
        give_up(model, error)
        return plain
    return _kept[model], size
