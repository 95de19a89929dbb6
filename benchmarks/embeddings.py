"""Time `evenspeak embeddings audit` on 400,000 words, and record its peak memory.

The vectors are random, and the vocabulary opens with the words of the default lists, so that every
test runs at full size. It exits with 1 if an audit takes a minute, or twice the matrix's memory.
Python and its libraries take about 200 MB, so a much smaller matrix cannot meet the second bound.
"""

import argparse
import json
import os
import string
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, islice, product
from pathlib import Path

FORMATS = ("binary", "glove")
MAX_SECONDS, MAX_MATRICES = 60, 2


def write_file(path: Path, format: str, count: int, width: int) -> None:
    import numpy as np

    from evenspeak.embeddings.word_lists import load_lists

    lists = load_lists()
    sets = [some for test in lists.weat for some in (*test.targets, *test.attributes)]
    listed = dict.fromkeys(chain(*lists.pairs, lists.professions, *sets))
    made_up = ("zz" + "".join(letters) for letters in product(string.ascii_lowercase, repeat=5))
    random = np.random.default_rng(0)
    # Formatting each number would take longer than the audit, so they are drawn from a pool.
    pool = random.normal(0, 0.4, 2**16).astype(np.float32)
    spelled = np.array([f"{value:.5f}".encode() for value in pool], object)
    with path.open("wb") as file:
        if format == "binary":
            file.write(f"{count} {width}\n".encode())
        for word in islice(chain(listed, made_up), count):
            drawn = random.integers(len(pool), size=width)
            values = pool[drawn].tobytes() if format == "binary" else b" ".join(spelled[drawn])
            file.write(b"%s %s\n" % (word.encode(), values))


def time_audit(path: Path) -> tuple[float, float, float, dict]:
    """Return an audit's seconds, CPU seconds, peak bytes and result."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "evenspeak", "embeddings", "audit", path, "--json"]
    child = subprocess.Popen(command, stdout=subprocess.PIPE)
    result = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("The audit failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, json.loads(result)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=400_000)
    parser.add_argument("--width", type=int, default=300)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    options = parser.parse_args()
    matrix = 4 * options.words * options.width
    print("| Format | File MB | Seconds | CPU seconds | Peak MB | Peak over matrix |")
    print("| --- | --- | --- | --- | --- | --- |")
    missed = False
    for format in options.formats:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "vectors")
            # In another process: a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_file, path, format, options.words, options.width).result()
            seconds, cpu, peak, audit = time_audit(path)
            size = path.stat().st_size
        assert audit["words"] == options.words, "words were lost"
        assert set(audit["refused"]) <= {"similarity"}, f"tests were skipped: {audit['refused']}"
        missed |= seconds >= MAX_SECONDS or peak >= MAX_MATRICES * matrix
        figures = f"{seconds:.1f} | {cpu:.1f} | {peak / 1e6:,.0f} | {peak / matrix:.2f}"
        print(f"| {format} | {size / 1e6:,.0f} | {figures} |", flush=True)
    print(
        f"\n{options.words:,} words of width {options.width}: a matrix of {matrix / 1e6:,.0f} MB."
    )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
