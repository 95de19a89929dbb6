"""A folder for a long job's unfinished work, which outlives the job if it is killed."""

import errno
import hashlib
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

from evenspeak.errors import InputError
from evenspeak.io.atomic import remove_partials
from evenspeak.io.checksum import sha256_of

log = logging.getLogger(__name__)

_LOCK_WAIT_SECONDS, _LEASE_SECONDS = 60, 30
# What flock gives on Lustre without its `flock` option, and on NFS without a lock daemon.
_NO_FLOCK = (errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOLCK)
_held: set[Path] = set()


def fingerprint(paths: Iterable[Path], *settings: object) -> str:
    """Return a hash of the content of files and folders, and of the settings."""
    digest = hashlib.sha256(repr(settings).encode())
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file() and not file.name.startswith("."):
                digest.update(bytes.fromhex(sha256_of(file)))
    return digest.hexdigest()[:24]


def _lock(root: Path) -> BaseFileLock:
    """Take a lock that ends with its holder, even if that was killed on another machine."""
    lock: BaseFileLock = FileLock(root.with_name(f"{root.name}.lock"), fallback_to_soft=False)
    try:
        lock.acquire(_LOCK_WAIT_SECONDS)
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
        # filelock's own fallback is a marker that only its holder's machine can find to be stale.
        # A lease lapses when its holder stops renewing it.
        lock = SoftFileLease(root.with_name(f"{root.name}.lease"), lease_duration=_LEASE_SECONDS)
        lock.acquire(_LOCK_WAIT_SECONDS)
    return lock


@contextmanager
def resume_folder(root: Path, key: str, keep: bool = False) -> Iterator[Path]:
    """Lock `root` and yield its folder for `key`. Success deletes `root`, unless it is to `keep`.

    Work that was saved under another key, from other data, settings or code, is never reused.
    """
    root.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = _lock(root)
    except Timeout as error:
        raise InputError(
            f"Another process is running this job, and holds {error.lock_file}. "
            "Wait for it or stop it."
        ) from error
    folder = root / key
    try:
        _held.add(folder)
        folder.mkdir(parents=True, exist_ok=True)
        remove_partials(folder)
        yield folder
        if not keep:
            shutil.rmtree(root)
    finally:
        _held.discard(folder)
        lock.release()


def _discard_other_work(folder: Path) -> None:
    """If `folder` is from `resume_folder`, delete what its job saved under other keys.

    A training calls this when it has work of its own to save. Until then, a start with a mistaken
    setting can be stopped and undone at no cost.
    """
    if folder in _held:
        for other in folder.parent.iterdir():
            if other != folder:
                log.info("Deleting %s: it is from other data, settings or code.", other)
                shutil.rmtree(other, ignore_errors=True)
