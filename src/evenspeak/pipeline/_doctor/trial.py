"""Try the device, and time a few updates on it. This runs as a process of its own.

So it can be stopped on time, and neither a crash in CUDA nor a lack of memory ends its caller. It
reads what to time from standard input, and prints each fact at once, as a line of JSON.
"""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any, cast

import numpy as np
import torch

from evenspeak.errors import InputError
from evenspeak.models.codec import Codec
from evenspeak.models.language_model import Example, LanguageModel
from evenspeak.models.likelihood import label_losses
from evenspeak.models.loading import load_model
from evenspeak.models.runtime._cards import cpu_was_chosen
from evenspeak.models.runtime._guard import require_no_card, require_working
from evenspeak.models.runtime.allocator import reuse_freed_memory
from evenspeak.models.runtime.hardware import (
    CPU,
    choose_precision,
    device_of,
    explain_out_of_memory,
    has_bf16,
    use_threads,
)
from evenspeak.models.training._choosing import choose_updater
from evenspeak.models.training.data import Dataset
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.team import Team
from evenspeak.models.training.updater import Updater
from evenspeak.models.transformer.layers import PAPER_ARCHITECTURE, Architecture
from evenspeak.models.transformer.model import Transformer

_MOST_ROUNDS, _ENOUGH_SECONDS = 20, 3
# As in training, the host launches several updates before it waits for the GPU.
_GPU_UPDATES_AHEAD = 8


def _device(wants_gpu: bool) -> torch.device:
    # Unlike a job, this takes no lock, and so does not wait for a study that is running.
    if not wants_gpu or cpu_was_chosen():
        return CPU
    if not torch.cuda.is_available():
        require_no_card()
        return CPU
    require_working(card := torch.device("cuda", 0))
    return card


def _model(task: dict[str, Any]) -> LanguageModel:
    if task["model"]:
        return load_model(Path(task["model"]), task["trust_remote_code"])
    shape = Architecture(**task["shape"]) if task["shape"] else PAPER_ARCHITECTURE
    # The batch is made of ids, so no text is ever encoded.
    return Transformer(shape, cast(Codec, None)).initialise(0)


def _batch(model: LanguageModel, lengths: Sequence[Sequence[int]]) -> list[Example]:
    random, batch = np.random.default_rng(0), []
    for context, wanted in lengths:
        label = model.longest_reply(wanted)
        # A decoder's prompt and reply share its positions.
        room = model.positions - label if getattr(model, "decoder_only", False) else model.positions
        sizes = min(context, room), label
        batch.append(Example(*(random.integers(4, model.vocabulary, n, np.int32) for n in sizes)))
    return batch


def _seconds(work: Callable[[], object], device: torch.device) -> float:
    started = time.perf_counter()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter() - started


def _updater(task: dict[str, Any], model: LanguageModel, batch: list[Example]) -> Updater:
    """Return the updater that training would choose, which depends on how long it would train."""
    settings, device = TrainingSettings(**task["settings"]), device_of(model)
    if device.type == "cuda" and min(task["gpus"], torch.cuda.device_count()) > 1:
        settings = replace(settings, compile=False)
    examples = batch * math.ceil(task["examples"] / len(batch))
    return choose_updater(model, Dataset(examples, [None] * len(examples)), settings, Team(device))


def _timings(task: dict[str, Any], device: torch.device) -> Iterator[dict[str, Any]]:
    model = _model(task)
    yield {"parameters": sum(weight.numel() for weight in model.parameters())}
    if rank := task["settings"]["lora_rank"]:
        model.add_lora(rank)
    batch = _batch(model, task["lengths"])
    updater = _updater(task, model.to(device), batch)
    yield {"precision": updater.precision, "compiled": type(updater) is not Updater}
    ahead, rate = _GPU_UPDATES_AHEAD if device.type == "cuda" else 1, updater.settings.learning_rate
    times: list[float] = []
    # The first round also allocates, so it counts only until there is a second.
    while len(times) < _MOST_ROUNDS and sum(times[1:]) < _ENOUGH_SECONDS:
        times.append(_seconds(lambda: [updater._launch(batch, rate) for _ in range(ahead)], device))
        timed = times[1:] or times
        yield {"seconds_per_update": median(timed) / ahead, "updates_timed": ahead * len(timed)}
    if device.type == "cuda":
        yield {"card_bytes_used": torch.cuda.max_memory_reserved(device)}
    validating = _seconds(lambda: label_losses(model, batch, updater.precision), device)
    yield {"seconds_per_valid_batch": validating}


def facts(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield what is learnt of the device, and then of the model if `task` has `timing`."""
    reuse_freed_memory()
    try:
        device = _device(task["wants_gpu"])
    except InputError as error:
        yield {"device_fault": str(error)}
        return
    if device.type == "cuda":
        card = torch.cuda.get_device_properties(device)
        yield {"name": card.name, "cards": torch.cuda.device_count(), "bytes": card.total_memory}
    yield {
        "device": device.type,
        "threads": use_threads(task["threads"]),
        "has_bf16": has_bf16(device),
        "precision": choose_precision(task["precision"], device),
    }
    if task["timing"] and (device.type == "cuda" or task["time_on_cpu"]):
        try:
            with explain_out_of_memory(device):
                yield from _timings(task["timing"], device)
        except InputError as error:
            yield {"model_fault": str(error)}


if __name__ == "__main__":
    for fact in facts(json.load(sys.stdin)):
        print(json.dumps(fact), flush=True)
