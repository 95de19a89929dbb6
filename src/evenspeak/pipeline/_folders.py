"""Have Snakemake compare the folders that our jobs read, such as checkpoints, by their content.

It keeps a checksum of each input file, but knows a folder only by the date of a marker inside it.
So `cp -r` would retrain a whole study, and new weights in an old folder would rerun nothing.

Snakemake has no hook for this. Its public means fall short: `ancient` also hides a folder that is
about to be remade, and a job that wrote a checksum would itself be rerun by date. So three methods
of its class of files are wrapped, and the rest of its bookkeeping is left as it is.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from evenspeak.io.checksum import sha256_of
from evenspeak.pipeline._arguments import RUN_SCRIPT


def _contents(folder: Path) -> list[Path]:
    """Return what a folder holds. Hidden files are Snakemake's marker, or a file manager's."""
    shown = sorted(folder.glob("[!.]*"))
    return [each for path in shown for each in (path, *(_contents(path) if path.is_dir() else ()))]


@cache
def _sha256_at(file: Path, *state: int) -> str:
    # Snakemake asks again for each output of each job that reads the file.
    return sha256_of(file)


def folder_checksum(folder: Path) -> str:
    """Return a SHA-256 of the names and content of a folder's files."""
    digest = hashlib.sha256()
    for file in filter(Path.is_file, _contents(folder)):
        stat = file.stat()
        content = _sha256_at(file.absolute(), stat.st_ino, stat.st_size, stat.st_ctime_ns)
        digest.update(bytes(file.relative_to(folder)) + b"\0" + content.encode())
    return digest.hexdigest()


def _last_change(folder: Path) -> float:
    # Unlike the date of modification, this one moves with `mv`, `cp -p` and `rsync -a` too.
    return max(path.stat().st_ctime for path in (folder, *_contents(folder)) if path.exists())


def _is_our_folder(file: Any) -> bool:
    # As a module of another workflow, we leave that workflow's rules alone.
    return file.rule is not None and file.rule.shellcmd == RUN_SCRIPT and Path(file).is_dir()


@cache
def compare_folders_by_content(file_class: Any) -> None:
    """Teach `snakemake.io._IOFile` when a folder may have changed, and what its checksum is."""
    was_newer, was_eligible = file_class.is_newer, file_class.is_checksum_eligible
    file_checksum = file_class.checksum

    async def is_newer(self: Any, time: float) -> Any:
        if _is_our_folder(self) and not self.is_ancient:
            return _last_change(Path(self)) > time
        return await was_newer(self, time)

    async def is_checksum_eligible(self: Any, threshold: int) -> Any:
        return _is_our_folder(self) or await was_eligible(self, threshold)

    async def checksum(self: Any, *args: Any, **kwargs: Any) -> Any:
        if _is_our_folder(self):
            return f"sha256:{folder_checksum(Path(self))}"
        return await file_checksum(self, *args, **kwargs)

    file_class.is_newer, file_class.is_checksum_eligible = is_newer, is_checksum_eligible
    file_class.checksum = checksum
