"""Let several jobs share a GPU. A card has slots, each a lock file, and a job holds one or all."""

import hashlib
import os
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

# The schema's maximum of `jobs_per_gpu`.
SLOTS = 8


@dataclass(frozen=True)
class Sharing:
    """How a job shares its card."""

    jobs_per_gpu: int
    # `--resources gpu=N`: fill this many cards before taking another. 0 spreads over them all.
    cards: int
    # Whether it is one of several jobs in one Slurm job.
    grouped: bool


ALONE = Sharing(jobs_per_gpu=1, cards=0, grouped=False)


def lock_folder() -> Path:
    # Slurm may number each job's GPUs from 0, so its jobs must not share locks. Nor may machines,
    # where TMPDIR is on a shared disk.
    job = os.environ.get("SLURM_JOB_ID", "local")
    return Path(tempfile.gettempdir(), f"evenspeak-gpus-{os.getuid()}-{socket.gethostname()}-{job}")


def take(held: ExitStack, folder: Path, card: str, slots: range) -> bool:
    """Lock all of these slots of a card until `held` closes, or none if one is taken."""
    with ExitStack() as trying:
        try:
            for slot in slots:
                trying.enter_context(FileLock(folder / f"{card.replace('/', '_')}.{slot}.lock", 0))
        except Timeout:
            return False
        held.enter_context(trying.pop_all())
    return True


def places(cards: int, sharing: Sharing) -> list[tuple[int, range]]:
    """Return each position of a card with the slots to lock on it, in the order to try them."""
    if sharing.jobs_per_gpu == 1:
        return [(position, range(SLOTS)) for position in range(cards)]
    first = sharing.cards or cards
    pairs = [(p // first, slot, p) for p in range(cards) for slot in range(sharing.jobs_per_gpu)]
    return [(position, range(slot, slot + 1)) for _, slot, position in sorted(pairs)]


def jobs_on(card: str, folder: Path) -> int:
    """Return how many jobs share a card now."""
    busy = 0
    for slot in range(SLOTS):
        with ExitStack() as held:
            busy += not take(held, folder, card, range(slot, slot + 1))
    return busy


@contextmanager
def kept_until_the_group_ends(root: Path, folder: Path) -> Iterator[None]:
    """Delete the unfinished work in `root` only once every job of this Slurm job has succeeded.

    If one of them fails, Snakemake deletes the outputs of all. Those that had finished must then
    resume, and not start again.
    """
    folder.mkdir(mode=0o700, exist_ok=True)
    note = folder / f"{hashlib.sha256(bytes(root.absolute())).hexdigest()[:16]}.running"
    with FileLock(folder / "group.lock"):
        note.write_bytes(bytes(root.absolute()))
    yield
    with FileLock(folder / "group.lock"):
        note.replace(note.with_suffix(".done"))
        if not any(folder.glob("*.running")):
            for done in folder.glob("*.done"):
                shutil.rmtree(os.fsdecode(done.read_bytes()), ignore_errors=True)
                done.unlink()
