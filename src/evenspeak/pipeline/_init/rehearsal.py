"""Time a model's training and its replies. Like the doctor's trial, this is a process of its own.

It reads a task from standard input, and prints what it learns as lines of JSON.
"""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean, median
from typing import Any

import numpy as np
import psutil
import torch

from evenspeak.errors import InputError
from evenspeak.models.decoding.replies import generate_ids
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.language_model import Example, LanguageModel
from evenspeak.models.likelihood import label_losses
from evenspeak.models.loading import load_model
from evenspeak.models.runtime.allocator import reuse_freed_memory
from evenspeak.models.runtime.hardware import device_of, explain_out_of_memory, use_threads
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.updater import Updater
from evenspeak.pipeline._doctor import trial

_MOST_ROUNDS, _ENOUGH_SECONDS, _LONG_SECONDS = 10, 0.5, 8
_STEPS, _SHORT_PROMPT = 8, 8
_MOST_CONTEXT, _MOST_LABEL = 4096, 2048
# For each device: the batches of training and of decoding, and the tokens of history to keep.
_SIZES = {"cpu": (4, 16, 256), "cuda": (16, 64, 1024)}


def _age() -> float:
    return time.time() - psutil.Process().create_time()


def _typical_seconds(work: Callable[[], object], device: torch.device) -> float:
    """Return the median of a few rounds. The first also allocates, so it counts only if long."""
    first = trial._seconds(work, device)
    times: list[float] = []
    while first < _LONG_SECONDS and len(times) < _MOST_ROUNDS and sum(times) < _ENOUGH_SECONDS:
        times.append(trial._seconds(work, device))
    return median(times or [first])


def _rounded_up(tokens: float) -> int:
    return 32 * math.ceil(tokens / 32)


def _last_turns(rows: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Return the examples with only the turn that each answers, and any system prompt."""
    kept = [roles[0] == "system" for roles in rows.get("roles", [[""]] * len(rows["label"]))]
    return rows | {
        key: [own[:system] + own[-1:] for own, system in zip(rows[key], kept, strict=True)]
        for key in rows.keys() & {"context", "roles"}
    }


def _limits(model: LanguageModel, rows: dict[str, list[Any]], device: str) -> dict[str, int]:
    """Return the batch sizes, and limits that keep the replies and their questions whole."""
    batch, replies, history = _SIZES[device]
    labels = list(map(len, model.encode_labels(rows["label"], _MOST_LABEL)))
    questions = list(map(len, model._encode_rows(_last_turns(rows), _MOST_CONTEXT)))
    return {
        "batch_size": batch,
        "reply_batch_size": replies,
        "context_tokens": max(history, _rounded_up(float(np.quantile(questions, 0.98)))),
        # The rows are a sample, so the corpus has longer replies than theirs.
        "label_tokens": model.longest_reply(min(_MOST_LABEL, _rounded_up(2 * max(labels)))),
        "max_tokens": model.longest_reply(_rounded_up(float(np.quantile(labels, 0.95)))),
    }


def _spread(examples: Sequence[Example], size: int) -> list[Example]:
    """Return a batch whose lengths are spread like those of all the examples."""
    ordered = sorted(examples, key=lambda example: len(example.context) + len(example.label))
    return [ordered[(2 * index + 1) * len(ordered) // (2 * size)] for index in range(size)]


def _seconds_per_token(model: LanguageModel, batch: Sequence[Example], size: int) -> float:
    """Return the time of one step of decoding for one reply, among `size` of them."""
    prompts = [example.context[-_SHORT_PROMPT:] for example in _spread(batch, size)]

    def seconds(steps: int) -> float:
        settings = DecodingSettings(min_tokens=steps, max_tokens=steps + 1, batch_size=size)
        return _typical_seconds(lambda: generate_ids(model, prompts, settings), device_of(model))

    short, long = seconds(1), seconds(1 + _STEPS)
    # On a busy machine the difference of two timings can come out as nothing.
    return max(long - short, long / 4) / _STEPS / size


def _rehearse(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    import_seconds, device = _age(), trial._device(wants_gpu=True)
    settings, replies = TrainingSettings(**task["settings"]), task["reply_batch_size"]
    yield {
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "threads": use_threads(task["threads"]),
        "import_seconds": import_seconds,
    }
    if task["model"]:
        model, rows = load_model(task["model"], task["trust_remote_code"]), task["rows"]
        yield {"limits": (limits := _limits(model, rows, device.type))}
        replies, most = limits["reply_batch_size"], limits["max_tokens"]
        started = time.perf_counter()
        contexts = model._encode_rows(rows, limits["context_tokens"])
        labels = model.encode_labels(rows["label"], limits["label_tokens"])
        yield {"encoding": (time.perf_counter() - started) / len(labels)}
        examples = list(map(Example, contexts, labels))
        settings = replace(settings, batch_size=limits["batch_size"])
        model.add_lora(settings.lora_rank)
    else:
        model, most = trial._model(task), task["max_tokens"]
        examples = trial._batch(model, task["lengths"])
    batch = _spread(examples, settings.batch_size)
    with explain_out_of_memory(device):
        updater = Updater(model.to(device), settings)
        update = _typical_seconds(lambda: updater.update(batch, 0), device)
        reading = _typical_seconds(lambda: label_losses(model, batch), device)
        token = _seconds_per_token(model, batch, replies)
    # A batch of replies lasts until its longest ends, but sheds rows on the way.
    steps = (fmean(min(len(example.label), most) for example in examples) + most) / 2
    yield {"update": update / len(batch), "reading": reading / len(batch), "reply": token * steps}


def facts(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the device, any `limits`, and the seconds that one example takes; or else a `fault`."""
    reuse_freed_memory()
    try:
        yield from _rehearse(task)
    except InputError as error:
        yield {"fault": str(error)}


if __name__ == "__main__":
    for fact in facts(json.load(sys.stdin)):
        print(json.dumps(fact), flush=True)
