"""Tie a rule to the content of a user's files, whatever their dates say."""

import hashlib
from pathlib import Path

from evenspeak.pipeline.study import Study


def content_of(study: Study, *files: str) -> list[str]:
    """Return a checksum for each of the files that no job makes or fetches.

    Snakemake looks at an input's content only if it is newer than the output. A corpus that was
    replaced by `mv`, `cp -p` or `rsync -a` may well be older, and its results would stay stale.
    """
    made = {study.download_path(name) for name in study.config["downloads"]}
    checksums = []
    for file in files:
        if file not in made and not file.startswith(study.path("")) and Path(file).is_file():
            with Path(file).open("rb") as content:
                checksums.append(hashlib.file_digest(content, "sha256").hexdigest())
    return checksums
