"""Record what a training or generation job uses. `pricing` turns it into energy and money."""

import json
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa

from evenspeak.cost.sensors import Cards, card_ids, process_use, processor
from evenspeak.io.atomic import write_text
from evenspeak.io.tables import write_table

log = logging.getLogger(__name__)

SAVE_SECONDS = 5.0
# A row for each part of a job. Parts may have run on different machines.
USAGE = pa.schema(
    {
        "seconds": pa.float64(),
        "cpu_seconds": pa.float64(),
        "gb_seconds": pa.float64(),
        "gpu_kwh": pa.float64(),
        "unmetered_card_seconds": pa.float64(),
        "device": pa.string(),
        "cards": pa.int64(),
        "threads": pa.int64(),
        "processor": pa.string(),
        "processor_threads": pa.int64(),
    }
)


class _Part:
    """One uninterrupted run of a job. A job that is killed and resumed has several."""

    def __init__(self, file: Path, device: str, threads: int, share: Callable[[], float]) -> None:
        self._file, self._share = file, share
        self._last_time = time.monotonic()
        self._sums = dict.fromkeys(USAGE.names[:5], 0.0)
        self._card_count = device.count("cuda")
        self._cards: Cards | None = None
        self._cpu_at_start = 0.0
        self._warned = False
        name, sharing = processor()
        self._machine = {
            "device": device,
            "cards": self._card_count,
            "threads": threads,
            "processor": name,
            "processor_threads": sharing,
        }
        with self._never_failing():
            self._cpu_at_start, _ = process_use()
            if self._card_count:
                self._cards = Cards(card_ids(device))

    @contextmanager
    def _never_failing(self) -> Iterator[None]:
        # GPU drivers fail in many ways, and a failed reading must not stop the training.
        try:
            yield
        except Exception as error:
            if not self._warned:
                log.warning("The energy meter cannot be read (%s), so energy is estimated.", error)
            self._warned = True

    def row(self) -> dict[str, object]:
        return {**self._sums, **self._machine}

    def read(self) -> None:
        now = time.monotonic()
        seconds, self._last_time = now - self._last_time, now
        self._sums["seconds"] += seconds
        kwh, share = None, 1.0
        with self._never_failing():
            share = self._share()
            cpu_seconds, gigabytes = process_use()
            self._sums["cpu_seconds"] = max(
                self._sums["cpu_seconds"], cpu_seconds - self._cpu_at_start
            )
            self._sums["gb_seconds"] += gigabytes * seconds
            if self._cards:
                kwh = self._cards.kwh_since_last(seconds)
        # A working GPU always draws power, so a zero means that it could not be read.
        if kwh:
            self._sums["gpu_kwh"] += share * kwh
        else:
            self._sums["unmetered_card_seconds"] += share * self._card_count * seconds

    def save(self) -> None:
        # If the disk is full, the job itself will report it.
        with suppress(OSError):
            write_text(self._file, json.dumps(self.row()))

    def save_until(self, stop: threading.Event) -> None:
        while not stop.wait(SAVE_SECONDS):
            self.read()
            self.save()


def _earlier_parts(files: list[Path]) -> Iterator[pa.Table]:
    for file in files:
        try:
            yield pa.Table.from_pylist([json.loads(file.read_bytes())], USAGE)
        except (OSError, ValueError, TypeError, AttributeError):
            log.warning("%s cannot be read, so the job's cost leaves that part out.", file)


@contextmanager
def metered(
    usage: Path,
    parts: Path,
    device: str,
    threads: int,
    share: Callable[[], float] = lambda: 1,
    keep: bool = False,
) -> Iterator[None]:
    """Measure the time and energy of a `with` block. If it succeeds, write them to `usage`.

    `parts` is a folder that keeps the readings of earlier, killed runs of the job, which are
    written too. `device` is torch's name for the device, or several names joined by commas.
    `share` says how much of the card's energy is this job's just now. With `keep`, the readings
    stay in `parts`, for a job that may yet be run again.
    """
    earlier = sorted(parts.glob("part-*.json"))
    file = parts / f"part-{uuid.uuid4().hex}.json"
    part, stop = _Part(file, device, threads, share), threading.Event()
    saver = threading.Thread(target=part.save_until, args=(stop,), daemon=True)
    saver.start()
    try:
        yield
    finally:
        stop.set()
        saver.join()
        part.read()
        part.save()
    rows = [*_earlier_parts(earlier), pa.Table.from_pylist([part.row()], USAGE)]
    write_table(usage, pa.concat_tables(rows))
    if keep:
        return
    for counted in [*earlier, file]:
        counted.unlink(missing_ok=True)
    with suppress(OSError):
        parts.rmdir()
