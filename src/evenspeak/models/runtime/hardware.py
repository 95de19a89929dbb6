"""Choose the device, threads and precision, and keep jobs off each other's GPUs."""

import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Literal

import torch

from evenspeak.errors import InputError
from evenspeak.models.runtime._cards import cpu_was_chosen
from evenspeak.models.runtime._guard import require_no_card, require_working
from evenspeak.models.runtime._sharing import ALONE, Sharing, lock_folder, places, take
from evenspeak.models.runtime.cores import usable_cores

log = logging.getLogger(__name__)

Precision = Literal["auto", "fp32", "bf16", "fp16"]
CPU = torch.device("cpu")
_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}

# cuDNN builds a new attention plan for each shape, and nearly every batch has a new shape.
torch.backends.cuda.enable_cudnn_sdp(False)
# On a CPU, oneDNN and torch each cache plans for 1,024 shapes of bf16 matrix product, which takes 2
# GB. Both read these variables at the first product.
for _variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "96")


def has_bf16(device: torch.device) -> bool:
    """Say whether the device supports bf16 natively. Emulated bf16 is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


def choose_precision(wanted: Precision, device: torch.device) -> Precision:
    """Resolve `auto`: bf16 where the device has it, fp16 on older tensor cores, or else fp32."""
    if wanted != "auto":
        return wanted
    if has_bf16(device):
        return "bf16"
    # Tensor cores came with Volta. Without them, as on a P100, nothing says that fp16 is faster.
    has_tensor_cores = device.type == "cuda" and torch.cuda.get_device_capability(device) >= (7, 0)
    return "fp16" if has_tensor_cores else "fp32"


def autocast(precision: Precision, device: torch.device) -> AbstractContextManager[object]:
    chosen = choose_precision(precision, device)
    dtype = None if chosen == "fp32" else _DTYPES[chosen]
    return torch.autocast(device.type, dtype, enabled=dtype is not None)


def device_of(module: torch.nn.Module) -> torch.device:
    return next(module.parameters()).device


def best_device() -> torch.device:
    """Return the device for a command or a call. It warns of a GPU that torch cannot use."""
    if cpu_was_chosen():
        return CPU
    try:
        if torch.cuda.is_available():
            require_working(card := torch.device("cuda", 0))
            return card
        require_no_card()
    except InputError as error:
        log.warning("Warning: using the CPU. %s", error)
    return CPU


def is_out_of_memory(error: BaseException) -> bool:
    # The CPU allocator has no exception class of its own.
    on_cpu = isinstance(error, RuntimeError) and "can't allocate memory" in str(error)
    return on_cpu or isinstance(error, torch.OutOfMemoryError | MemoryError)


@contextmanager
def explain_out_of_memory(device: torch.device) -> Iterator[None]:
    """Turn an out-of-memory error that a smaller batch cannot avoid into a plain message."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise InputError(
            f"The model does not fit in the memory of {device}, even one example at a time. Use a "
            "smaller model or a larger device, lower `context_tokens`, or set `lora_rank`."
        ) from error


def use_threads(threads: int) -> int:
    """Give torch up to `threads` threads, but no more than there are cores. Return how many."""
    threads = max(1, min(threads, usable_cores()))
    torch.set_num_threads(threads)
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    return threads


def _visible_cards() -> list[str]:
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = listed.split(",") if listed else map(str, range(count))
    return [name.strip() for name in names][:count]


@contextmanager
def lock_cards(
    cards: Sequence[str], wanted: int, folder: Path, sharing: Sharing = ALONE
) -> Iterator[list[int]]:
    """Wait until `wanted` of the GPUs have room, lock them, and yield their indices."""
    folder.mkdir(mode=0o700, exist_ok=True)
    waiting = False
    while True:
        # Lock all or none: jobs that each held some of the GPUs that they need would deadlock.
        with ExitStack() as held:
            taken: list[int] = []
            for position, slots in places(len(cards), sharing if wanted == 1 else ALONE):
                if take(held, folder, cards[position], slots):
                    taken.append(position)
                if len(taken) == wanted:
                    yield taken
                    return
        if not waiting:
            log.info("Waiting for a free GPU.")
            waiting = True
        time.sleep(0.5 + os.getpid() % 10 / 10)


@contextmanager
def claim_devices(gpus: int, sharing: Sharing = ALONE) -> Iterator[list[torch.device]]:
    """Yield up to `gpus` GPUs that have room for this job, or the CPU if there is no GPU.

    A GPU that torch cannot use is an error.
    """
    chose_cpu = not gpus or cpu_was_chosen()
    if chose_cpu or not (cards := _visible_cards()):
        if not chose_cpu:
            require_no_card()
            log.info("No GPU found: running on the CPU.")
        elif gpus:
            log.info("Running on the CPU, as EVENSPEAK_DEVICE or CUDA_VISIBLE_DEVICES asks.")
        yield [CPU]
        return
    if gpus > len(cards):
        log.warning("%d GPUs were asked for, and %d are visible.", gpus, len(cards))
    with lock_cards(cards, min(gpus, len(cards)), lock_folder(), sharing) as taken:
        devices = [torch.device("cuda", position) for position in taken]
        for device in devices:
            require_working(device)
        torch.cuda.set_device(taken[0])
        yield devices
