"""Time training and generation in evenspeak and in ParlAI, on the paper's model.

Each contender has a process of its own, and they take turns, one update or one set of replies each.
Batches differ in size, the more so when ParlAI sorts them by length. So a step counts as its FLOPs
without padding, divided by the FLOPs of an average example.
"""

import argparse
import json
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

from tqdm import tqdm

from evenspeak.io.atomic import write_text
from evenspeak.models.runtime.cores import usable_cores

CONTENDERS = ("evenspeak", "evenspeak_fp32", "parlai_paper", "parlai_best")
# To see whether `compile: true` pays on your hardware, name these two. They share a precision.
OPTIONAL = ("evenspeak_plain", "evenspeak_compiled")
# The backward pass costs twice the forward pass.
_PASSES = {"train": 3, "generate": 1}
# The first update makes the optimiser's state, and the second is the first to run beside it.
_WARM_UP_ROUNDS = {"train": 2, "generate": 1}


def _call(name: str, *arguments: Any) -> Any:
    # Imported in the workers alone: a child's peak memory starts from its parent's.
    module = {"prepare": "engine_workload", "describe_graphs": "engine_graphs"}
    return getattr(import_module(module.get(name, "engine_contenders")), name)(*arguments)


def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def race(job: str, folder: Path, options: argparse.Namespace) -> dict[str, dict[str, Any]]:
    """Return each contender's settings, timed steps and peak memory."""
    setting = (folder, options.threads, options.replies, options.parlai_best.get(job, {}))
    with ExitStack() as stack:
        workers = {name: stack.enter_context(_worker()) for name in options.contenders}
        starting = {n: w.submit(_call, "start", job, n, *setting) for n, w in workers.items()}
        runs = {
            name: {"settings": future.result(), "steps": []} for name, future in starting.items()
        }
        rounds = options.updates if job == "train" else options.rounds
        for number in tqdm(range(-_WARM_UP_ROUNDS[job], rounds), desc=job, unit="round"):
            for name, worker in workers.items():
                step = worker.submit(_call, "step").result()
                if number >= 0:
                    runs[name]["steps"].append(step)
        for name, worker in workers.items():
            runs[name]["peak_mb"] = worker.submit(_call, "peak_megabytes").result()
    return runs


def _rate(steps: list[dict[str, float]], example_flops: float) -> float:
    return median(step["forward_flops"] / example_flops / step["seconds"] for step in steps)


def summarise(
    races: dict[str, dict[str, dict[str, Any]]], workload: dict[str, float], device: dict[str, Any]
) -> dict[str, Any]:
    report: dict[str, Any] = {"peak_memory_mb": {}, "share_of_ceiling": {}}
    for job, runs in races.items():
        example_flops = workload["forward_flops"]
        if job == "generate":
            counts = {n: [s["target_tokens"] for s in run["steps"]] for n, run in runs.items()}
            if len(set(map(tuple, counts.values()))) > 1:
                raise RuntimeError(f"The contenders wrote unequal numbers of tokens: {counts}")
            steps = next(iter(runs.values()))["steps"]
            example_flops = sum(s["forward_flops"] for s in steps) / sum(
                s["examples"] for s in steps
            )
        report[job] = rates = {
            name: _rate(run["steps"], example_flops) for name, run in runs.items()
        }
        report["peak_memory_mb"][job] = {name: run["peak_mb"] for name, run in runs.items()}
        gigaflops = _PASSES[job] * example_flops / 1e9
        report["share_of_ceiling"][job] = {
            name: rates[name] * gigaflops / device["matmul_gflops"][run["settings"]["precision"]]
            for name, run in runs.items()
            if name.startswith("evenspeak")
        }
    return {**{job: report.pop(job) for job in races}, **device, **report, "workload": workload}


def _print(report: dict[str, Any]) -> None:
    print(f"{report['device']}, {report['threads']} threads, bf16: {report['bf16']}")
    print(f"{'':28}{'examples/s':>12}{'peak MB':>10}{'of ceiling':>12}")
    for job, peaks in report["peak_memory_mb"].items():
        for name, rate in report[job].items():
            share = report["share_of_ceiling"][job].get(name)
            line = f"{job:9}{name:19}{rate:12.2f}{peaks[name]:10.0f}"
            print(line + (f"{share:12.0%}" if share else ""))
    print(
        "Compiled update: {graph_breaks} graph breaks, {shapes} shapes and {pct_padding:.1f}% "
        "padding over {batches} batches".format(**report["compiled"])
    )


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--output", type=Path, default=Path("results/bench/engine.json"))
    add("--tiny", action="store_true", help="use a tiny model, to check that the benchmark runs")
    add("--updates", type=int, help="timed updates for each contender (10; 40 on a GPU)")
    add("--rounds", type=int, default=3, help="timed sets of replies for each contender")
    add("--replies", type=int, help="replies in a set (192; 384 on a GPU)")
    add("--threads", type=int, default=usable_cores())
    add("--jobs", nargs="*", choices=_PASSES, default=list(_PASSES))
    add("--contenders", nargs="+", choices=CONTENDERS + OPTIONAL, default=CONTENDERS)
    add("--parlai-best", type=json.loads, default={}, help='as {"train": {"optimizer": "adam"}}')
    return parser.parse_args()


def main() -> None:
    options = _options()
    with tempfile.TemporaryDirectory() as scratch:
        with _worker() as worker:
            workload = worker.submit(_call, "prepare", Path(scratch), options.tiny).result()
            side = 256 if options.tiny else 2048
            device = worker.submit(_call, "hardware", options.threads, side).result()
            compiled = worker.submit(_call, "describe_graphs", Path(scratch)).result()
        options.updates = options.updates or (40 if device["gpu"] else 10)
        options.replies = options.replies or (384 if device["gpu"] else 192)
        races = {job: race(job, Path(scratch), options) for job in options.jobs}
    report = summarise(races, workload, device) | {"compiled": compiled}
    write_text(options.output, json.dumps({**report, "runs": races}, indent=2) + "\n")
    _print(report)
    print(f"Wrote {options.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
