"""Record what a training or generation job uses."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from evenspeak.storage.tables import write_table


@contextmanager
def metered(usage: Path, parts: Path, device: str, threads: int) -> Iterator[None]:
    """Meter the block, and write its total to the table `usage` if it ends well.

    `parts` is a folder that outlives a killed job. `device` is torch's name for it.
    """
    start = time.monotonic()
    yield
    seconds = time.monotonic() - start
    write_table(usage, pa.table({"seconds": [seconds], "device": [device], "threads": [threads]}))
