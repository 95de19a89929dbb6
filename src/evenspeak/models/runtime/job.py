"""What every training and generation job needs: devices, a place to resume from, and a meter."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import torch

from evenspeak.cost.meter import metered
from evenspeak.cost.sensors import card_ids
from evenspeak.io.resume import fingerprint, resume_folder
from evenspeak.models.runtime._sharing import (
    ALONE,
    Sharing,
    jobs_on,
    kept_until_the_group_ends,
    lock_folder,
)
from evenspeak.models.runtime.allocator import reuse_freed_memory
from evenspeak.models.runtime.hardware import claim_devices, explain_out_of_memory, use_threads


@dataclass(frozen=True)
class Allotment:
    """The resources that a job may use. They are no settings, so changing them reruns nothing."""

    threads: int = 1
    gpus: int = 1
    checkpoint_minutes: float = 10
    sharing: Sharing = ALONE


@dataclass(frozen=True)
class Workplace:
    """Where a job runs: a process for each device, and a folder for its unfinished work."""

    name: str
    devices: list[torch.device]
    folder: Path
    checkpoint_minutes: float = 10


def _share_of_card(devices: list[torch.device], sharing: Sharing) -> float:
    if sharing.jobs_per_gpu == 1 or len(cards := card_ids(",".join(map(str, devices)))) != 1:
        return 1
    return 1 / max(1, jobs_on(cards[0], lock_folder()))


@contextmanager
def open_workplace(
    allotment: Allotment, usage: Path, inputs: Iterable[Path], *settings: object
) -> Iterator[Workplace]:
    """Set a job up. It resumes only work that was done on the same inputs and settings.

    `usage` is the table that gets its time and energy. Unfinished work lies beside it, unknown to
    Snakemake, which deletes the outputs of a killed job.
    """
    threads = use_threads(allotment.threads)
    reuse_freed_memory()
    name = usage.with_suffix("").as_posix().rpartition("usage/")[2].replace("/", " ")
    root, sharing = usage.with_suffix(".unfinished"), allotment.sharing
    with (
        kept_until_the_group_ends(root, lock_folder()) if sharing.grouped else nullcontext(),
        resume_folder(root, fingerprint(inputs, *settings), keep=sharing.grouped) as folder,
        claim_devices(allotment.gpus, sharing) as devices,
        metered(
            usage,
            folder / "usage",
            ",".join(map(str, devices)),
            threads,
            share=lambda: _share_of_card(devices, sharing),
            keep=sharing.grouped,
        ),
        explain_out_of_memory(devices[0]),
    ):
        yield Workplace(name, devices, folder, allotment.checkpoint_minutes)
