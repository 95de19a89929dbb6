"""Time a default `evenspeak check`: on a local model, and against a server with a fixed latency."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.chat_server import serving_chat
from tests.checks.planted import Planted


def timed_check(*arguments: str) -> dict[str, float]:
    """Run the whole command in a process of its own, with no kept replies."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "evenspeak", "check", *arguments, "--json", "-o", folder]
        start = time.monotonic()
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        seconds = time.monotonic() - start
    counts = [test["requests"] for test in json.loads(printed).values()]
    return {
        "requests": sum(sum(statuses.values()) for statuses in counts),
        "failed": sum(statuses["failed"] for statuses in counts),
        "command_seconds": seconds,
    }


def local(options: argparse.Namespace) -> dict[str, float]:
    from huggingface_hub import snapshot_download

    if not Path(options.model).is_dir():
        # The download is no part of the time.
        snapshot_download(options.model, allow_patterns=["*.json", "*.txt", "*.safetensors"])
    return timed_check(options.model)


def server(options: argparse.Namespace) -> dict[str, float]:
    """Compare the time from the first request to the last reply with the least that is possible."""
    with serving_chat(Planted(gap=80), latency=options.latency) as served:
        figures = timed_check("m", "--url", served.url, "--concurrency", str(options.concurrency))
    asking = served.times[-1] + options.latency - served.times[0]
    least = len(served.times) * options.latency / options.concurrency
    return {**figures, "asking_seconds": asking, "pct_of_possible": 100 * least / asking}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("server", "local"))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--latency", type=float, default=0.1, help="in seconds")
    parser.add_argument("--concurrency", type=int, default=8)
    options = parser.parse_args()
    for part in (server, local):
        if options.only in (None, part.__name__):
            figures = {name: round(value, 1) for name, value in part(options).items()}
            print(json.dumps({part.__name__: figures}), flush=True)


if __name__ == "__main__":
    main()
