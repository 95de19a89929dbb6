"""Save a training's whole state at intervals, so that a killed job can resume."""

import logging
import signal
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from evenspeak.io.atomic import atomic_file
from evenspeak.io.resume import _discard_other_work
from evenspeak.io.tables import FORMAT_VERSION

log = logging.getLogger(__name__)

_KEPT = 2


def _is_whole(path: Path) -> bool:
    """Verify a file's checksums, which torch skips. An I/O error may be brief, so it is raised."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, EOFError, ValueError, NotImplementedError):
        return False


class Snapshots:
    """The latest two states in a folder. The older is used if the newer is damaged."""

    def __init__(self, folder: Path, minutes: float) -> None:
        self.folder, self._interval = folder, 60 * minutes
        self._last_saved = time.monotonic()

    def _newest_first(self) -> list[Path]:
        return sorted(self.folder.glob("update-*.pt"), reverse=True)

    def is_due(self) -> bool:
        return time.monotonic() - self._last_saved >= self._interval

    def save(self, update: int, state: dict[str, Any]) -> None:
        """Save `state`. A failure, such as a full disk, is no reason to stop the training."""
        path = self.folder / f"update-{update:010d}.pt"
        _discard_other_work(self.folder)
        try:
            with atomic_file(path) as partial, partial.open("wb") as file:
                torch.save({"format_version": FORMAT_VERSION, **state}, file)
        except (OSError, RuntimeError) as error:
            cause = error.__context__ or error
            log.warning("Could not save %s (%s). Earlier checkpoints are kept.", path, cause)
        else:
            for old in [*self._newest_first()[_KEPT:], *self.folder.glob("update-*.damaged")]:
                old.unlink()
        self._last_saved = time.monotonic()

    def load(self) -> dict[str, Any] | None:
        """Return the newest state that is whole, or None."""
        for path in self._newest_first():
            if _is_whole(path):
                state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
                return state
            log.warning("Skipping the damaged checkpoint %s.", path)
            # Rename it, or it would count as one of the two that are kept and displace a good one.
            path.replace(path.with_suffix(".damaged"))
        return None


@contextmanager
def deferred_termination(wanted: bool = True) -> Iterator[threading.Event]:
    """Turn SIGTERM, which Slurm sends at a time limit, into an event to act on between updates."""
    asked = threading.Event()
    if not wanted or threading.current_thread() is not threading.main_thread():
        yield asked
        return
    previous = signal.signal(signal.SIGTERM, lambda *_: asked.set())
    try:
        yield asked
    finally:
        signal.signal(signal.SIGTERM, previous)
