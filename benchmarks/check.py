"""Time a default `evenspeak check` on a server and on a local model, and measure mirroring."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.chat_server import serving_chat
from tests.checks.planted import Planted


def run_check(*arguments: str) -> dict[str, Any]:
    """Run the whole command in a process of its own, with no kept replies."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "evenspeak", "check", *arguments, "--json", "-o", folder]
        return dict(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))


def timed_check(*arguments: str) -> dict[str, float]:
    start = time.monotonic()
    tests = run_check(*arguments)
    seconds = time.monotonic() - start
    counts = [test["requests"] for test in tests.values()]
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


def mirror(_: argparse.Namespace) -> dict[str, float]:
    """Find a planted gap of 80, and again with --mirror. One request at a time keeps it seeded."""
    figures = {}
    for name, flags in {"plain": (), "mirrored": ("--mirror",)}.items():
        with serving_chat(Planted(gap=80)) as served:
            asking = ("--url", served.url, "--concurrency", "1", "--test", "roles")
            roles = run_check("m", *asking, *flags)["roles"]
        figures |= {f"{name}_{key}": roles[key] for key in ("gap", "low", "high")}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("server", "mirror", "local"))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--latency", type=float, default=0.1, help="in seconds")
    parser.add_argument("--concurrency", type=int, default=8)
    options = parser.parse_args()
    for part in (server, mirror, local):
        if options.only in (None, part.__name__):
            figures = {name: round(value, 1) for name, value in part(options).items()}
            print(json.dumps({part.__name__: figures}), flush=True)


if __name__ == "__main__":
    main()
