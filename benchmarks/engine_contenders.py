"""The contenders of the engine benchmark. Each lives in a process of its own."""

import json
import random
import resource
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, count, repeat
from pathlib import Path
from typing import Any, NamedTuple

import torch
from engine_workload import PAPER_TRAINING, forward_flops

from evenspeak.io.tables import read_table
from evenspeak.models.decoding.replies import generate_ids
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.language_model import join_turns
from evenspeak.models.loading import load_model
from evenspeak.models.parlai.installed import require_parlai
from evenspeak.models.runtime.allocator import reuse_freed_memory
from evenspeak.models.runtime.hardware import best_device, choose_precision, has_bf16, use_threads
from evenspeak.models.training._choosing import choose_updater
from evenspeak.models.training.data import load_dataset
from evenspeak.models.training.team import Team
from evenspeak.models.training.updater import Updater
from evenspeak.models.transformer.layers import Architecture

REPLY_TOKENS = 18
_DEVICE = best_device()
_ON_GPU = _DEVICE.type == "cuda"
_MANY_UPDATES = 10**6
_BANDS = 3

OURS: dict[str, dict[str, Any]] = {
    "evenspeak": {},
    "evenspeak_fp32": {"precision": "fp32"},
    "evenspeak_plain": {"precision": choose_precision("auto", _DEVICE)},
    "evenspeak_compiled": {"compile": True},
}
# ParlAI's options beyond the paper's. `--parlai-best` tries others. Of the optimisers of Adam's
# family that it offers, adamax takes the quickest step.
PARLAI_BEST: dict[str, dict[str, Any]] = {
    "train": {"dynamic_batching": "batchsort", "optimizer": "adamax", "fp16": _ON_GPU},
    "generate": {"batchsize": 128 if _ON_GPU else 64, "fp16": _ON_GPU},
}


class Work(NamedTuple):
    """The context and label (or reply) length of each example in one timed step."""

    lengths: list[tuple[int, int]]
    shape: Architecture


def _sets(folder: Path, size: int) -> Iterator[list[dict[str, Any]]]:
    """Return examples to warm up on, then the same set of `size` examples repeatedly.

    The set is short, medium and long contexts, shuffled. Those of each kind have nearly the same
    length, so sorting the set saves ParlAI as much padding as sorting a whole test set would.
    """
    rows = read_table(folder / "by_length.parquet").to_pylist()
    band = size // _BANDS
    middles = [len(rows) * (2 * number + 1) // (2 * _BANDS) for number in range(_BANDS)]
    chosen = [row for middle in middles for row in rows[middle - band // 2 :][:band]]
    random.Random(0).shuffle(chosen)
    return chain([chosen if _ON_GPU else chosen[:6]], repeat(chosen))


def _our_training(folder: Path, options: dict[str, Any]) -> Iterator[Work | None]:
    """Time updates, and leave in `options` what `auto` came to."""
    settings = replace(PAPER_TRAINING, **options)
    model = load_model(folder / "ours").to(_DEVICE)
    data = load_dataset(model, folder / "examples.parquet", settings)
    examples, began = data.examples, time.perf_counter()
    updater = choose_updater(model, data, settings, Team(_DEVICE))
    options |= {
        "precision": updater.precision,
        "compile": type(updater) is not Updater,
        "seconds_to_start": time.perf_counter() - began,
    }
    # The training loop keeps its best weights in memory, so they count towards the peak.
    _best = updater.copy_weights()
    yield None
    for update in count():
        start = update * settings.batch_size % len(examples)
        batch = examples[start : start + settings.batch_size]
        updater.update(batch, settings.rate_after(update, _MANY_UPDATES))
        yield Work([(len(e.context), len(e.label)) for e in batch], model.shape)


def _our_generation(folder: Path, options: dict[str, Any], size: int) -> Iterator[Work | None]:
    model = load_model(folder / "ours").to(_DEVICE)
    settings = DecodingSettings(max_tokens=REPLY_TOKENS + 1, **options)
    options["precision"] = choose_precision(settings.precision, _DEVICE)
    sets = _sets(folder, size)
    yield None
    for rows in sets:
        turns, controls = [row["context"] for row in rows], [row["control"] for row in rows]
        contexts = model.encode_contexts(turns, controls, PAPER_TRAINING.context_tokens)
        replies = generate_ids(model, contexts, settings)
        yield Work([(len(c), len(r)) for c, r in zip(contexts, replies, strict=True)], model.shape)


def _parlai_agent(folder: Path, **options: Any) -> tuple[Any, Architecture]:
    from evenspeak.models.parlai.agent import new_agent

    file = folder / "parlai" / "model"
    saved = json.loads(file.with_suffix(".opt").read_text())
    agent = new_agent(**saved | {"init_model": str(file), "no_cuda": not _ON_GPU} | options)
    sizes = ("embedding_size", "n_heads", "ffn_size", "n_encoder_layers", "n_decoder_layers")
    return agent, Architecture(*(saved[key] for key in sizes), len(agent.dict))


def _parlai_training(folder: Path, options: dict[str, Any]) -> Iterator[Work | None]:
    from parlai.core.worlds import create_task

    from evenspeak.models.parlai.finetuning import training_options
    from evenspeak.models.parlai.teacher import teacher_options

    # In order, so that with the paper's flags it sees the very batches that we do.
    paper = training_options(PAPER_TRAINING, _MANY_UPDATES, 512) | {"datatype": "train:ordered"}
    agent, shape = _parlai_agent(folder, **paper | options)
    agent.opt.update(teacher_options(folder / "examples.parquet", folder / "examples.parquet"))
    random.seed(0)
    world = create_task(agent.opt, agent)
    train_step, batches = agent.train_step, []
    agent.train_step = lambda batch: (batches.append(batch), train_step(batch))[1]
    yield None
    while True:
        world.parley()
        if "skipped_batches" in agent.report():
            raise MemoryError("ParlAI ran out of memory and skipped a batch.")
        batch = batches.pop()
        lengths = [(ids != 0).sum(1).tolist() for ids in (batch.text_vec, batch.label_vec)]
        yield Work(list(zip(*lengths, strict=True)), shape)


def _parlai_generation(
    folder: Path, options: dict[str, Any], size: int, sort: bool
) -> Iterator[Work | None]:
    from evenspeak.models.parlai.generation import observe, search

    paper = {"datatype": "valid", "batchsize": PAPER_TRAINING.batch_size}
    agent, shape = _parlai_agent(folder, **paper | options)
    at_once = agent.opt["batchsize"]
    sets = _sets(folder, size)
    yield None
    for rows in sets:
        seen = [observe(agent, join_turns(row["context"], row["control"])) for row in rows]
        if sort:  # As `--dynamic-batching batchsort` does.
            seen.sort(key=lambda example: len(example["text_vec"]))
        replies = [
            reply
            for start in range(0, len(seen), at_once)
            for reply in search(agent, seen[start : start + at_once], REPLY_TOKENS)
        ]
        # ParlAI computes as many tokens as we do, then overwrites the last with the end token.
        pairs = zip(seen, replies, strict=True)
        yield Work([(len(example["text_vec"]), len(reply) + 1) for example, reply in pairs], shape)


_steps: Iterator[Work | None]


def start(
    job: str, name: str, folder: Path, threads: int, replies: int, best: dict[str, Any]
) -> dict[str, Any]:
    """Make this process one contender, ready for its first step. Return how it is set."""
    global _steps
    use_threads(threads)
    # The workflow does this for either engine. `parlai_paper` is ParlAI with no such tuning.
    if name != "parlai_paper":
        reuse_freed_memory()
    if name.startswith("evenspeak"):
        options = dict(OURS[name])
        _steps = (
            _our_training(folder, options)
            if job == "train"
            else _our_generation(folder, options, replies)
        )
    else:
        require_parlai()
        is_best = name == "parlai_best"
        options = PARLAI_BEST[job] | best if is_best else {"fp16": False}
        _steps = (
            _parlai_training(folder, options)
            if job == "train"
            else _parlai_generation(folder, options, replies, sort=is_best)
        )
    next(_steps)
    return options


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.perf_counter()
    result = work()
    if _ON_GPU:
        torch.cuda.synchronize()
    return result, time.perf_counter() - began


def step() -> dict[str, float]:
    """Time one update, or the replies to one set of examples."""
    work, seconds = _timed(lambda: next(_steps))
    return {
        "seconds": seconds,
        "examples": len(work.lengths),
        "target_tokens": sum(target for _, target in work.lengths),
        "forward_flops": sum(forward_flops(work.shape, *pair) for pair in work.lengths),
    }


def peak_megabytes() -> float:
    """Return this process's peak memory: on the GPU if it uses one, or else in RAM."""
    if _ON_GPU:
        return torch.cuda.max_memory_allocated() / 1e6
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def hardware(threads: int, side: int) -> dict[str, Any]:
    """Describe the device, with its best rate at multiplying two `side` x `side` matrices."""
    threads, ceilings = use_threads(threads), {}
    dtypes = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
    side *= 4 if _ON_GPU else 1
    for name in dict.fromkeys(["fp32", choose_precision("auto", _DEVICE)]):
        matrix = torch.randn(side, side, device=_DEVICE).to(dtypes[name])
        seconds = min(_timed(lambda m=matrix: m @ m)[1] for _ in range(12))
        ceilings[name] = 2 * side**3 / seconds / 1e9
    capability = torch.backends.cpu.get_cpu_capability()
    return {
        "bf16": has_bf16(_DEVICE),
        "gpu": _ON_GPU,
        "device": torch.cuda.get_device_name() if _ON_GPU else f"CPU ({capability})",
        "threads": threads,
        "torch": str(torch.__version__),
        "matmul_gflops": ceilings,
    }
