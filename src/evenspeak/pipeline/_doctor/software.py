"""Checks of the device, of torch's build and of ParlAI."""

import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from evenspeak.models.parlai.installed import install_command
from evenspeak.models.runtime._cards import (
    USE_THE_CPU,
    Card,
    cpu_was_chosen,
    installed_build,
    mend,
)
from evenspeak.pipeline._doctor.findings import Finding, fault_of, size_of
from evenspeak.pipeline.environment import job_environment

_IMPORT_PARLAI = "from evenspeak.models.parlai.installed import require_parlai; require_parlai()"


def _python(
    *arguments: str, given: str = "", seconds: float | None, online: bool = False
) -> tuple[int | None, str, str]:
    """Run Python as a job would. Return its status, None if time ran out, and what it printed."""
    environment = {**os.environ, **job_environment(os.environ)}
    if not online:
        environment["HF_HUB_OFFLINE"] = "1"
    streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # -P keeps the user's own files, such as a random.py, from passing for modules.
    command = [sys.executable, "-P", *arguments]
    with subprocess.Popen(command, env=environment, text=True, **streams) as child:
        try:
            said, complained = child.communicate(given, seconds)
        except subprocess.TimeoutExpired:
            child.kill()
            return None, *child.communicate()
        finally:
            child.kill()
    return child.returncode, said, complained


def run_trial(task: Mapping[str, Any], seconds: float) -> dict[str, Any]:
    """Return what `trial` learns within `seconds`, with `ended` if it did not finish."""
    return facts_from(f"{__package__}.trial", task, seconds)


def facts_from(
    module: str, task: Mapping[str, Any], seconds: float | None, online: bool = False
) -> dict[str, Any]:
    """Run a module that reads a task and prints lines of JSON. `online` lets it download."""
    given = json.dumps(task)
    status, said, complained = _python("-m", module, given=given, seconds=seconds, online=online)
    facts: dict[str, Any] = {}
    for line in said.splitlines():
        if line.startswith('{"') and line.endswith("}"):
            facts |= json.loads(line)
    if status is None:
        facts["out_of_time"] = True
    elif status < 0:
        facts["crash"] = f"it was ended by signal {-status}, as happens when memory runs out"
    elif status:
        facts["crash"] = complained.strip().rpartition("\n")[2]
    return facts


def device_faults(facts: Mapping[str, Any]) -> Iterator[Finding]:
    """Yield what kept the trial from finding a device."""
    if "device_fault" in facts:
        yield fault_of("device", facts["device_fault"])
    elif "device" not in facts and "crash" in facts:
        remedy = "Install evenspeak again, as with `make install`."
        yield Finding("device", "fault", f"torch does not start: {facts['crash']}.", remedy)
    elif "device" not in facts:
        remedy = "Try again: the first start from a shared disk can be slow."
        yield Finding("device", "warning", "torch did not start in time.", remedy)


def describe_device(facts: Mapping[str, Any], driver: str | None, wants_gpu: bool) -> Finding:
    build = installed_build()
    torch = f"torch {build.version}" if build else "torch"
    if facts["device"] == "cuda":
        cards = f"{facts['cards']} x {facts['name']}, {size_of(facts['bytes'])}"
        return Finding("device", "ok", f"{cards}; driver {driver or 'unknown'}; {torch}.")
    why = "as asked" if not wants_gpu or cpu_was_chosen() else "since there is no GPU"
    threads = f"{facts['threads']} thread{'s' * (facts['threads'] > 1)} a job"
    return Finding("device", "ok", f"The CPU, {why}, with {threads}; {torch}.")


def judge_precision(facts: Mapping[str, Any], wanted: str) -> Finding:
    on_cpu = facts["device"] == "cpu"
    if (wanted == "bf16" and not facts["has_bf16"]) or (wanted == "fp16" and on_cpu):
        text = f"This device has no fast {wanted}, so it would be slower than fp32."
        return Finding("precision", "warning", text, "Set `training.precision: auto`.")
    chosen = "as the config asks" if wanted != "auto" else "chosen by `auto`"
    return Finding("precision", "ok", f"{facts['precision']}, {chosen}.")


def judge_build_for_cluster(gpu_type: str | None) -> Finding:
    """Judge torch by its build alone, since a login node has no card to try."""
    build, card = installed_build(), Card(gpu_type or "cluster's GPU")
    if build is None:
        return Finding("device", "fault", "torch is not installed.", "Run `make install`.")
    if cpu_was_chosen() and os.environ.get("EVENSPEAK_DEVICE"):
        return Finding("device", "ok", "The CPU, as EVENSPEAK_DEVICE asks, even in a GPU job.")
    remedy = f"{mend(card, build)}\n{USE_THE_CPU} With `gpu: 0` in `resources`, none is asked for."
    if not (build.cuda or build.rocm):
        text = f"The jobs ask for GPUs, and torch {build.version} was built for the CPU alone."
        return Finding("device", "fault", text, remedy)
    if build.cuda and card.is_before_turing and not build.has_code_before_turing:
        return Finding(
            "device", "fault", f"torch {build.version} has no code for a {card.name}.", remedy
        )
    return Finding("device", "ok", f"torch {build.version}. Each job tries its own GPU first.")


def judge_parlai(import_seconds: float | None = None) -> Finding:
    """Look for ParlAI. Given the time, import it too, since its own requirements may be missing."""
    remedy = f"Install it with:\n  {install_command()}"
    if not importlib.util.find_spec("parlai"):
        return Finding("ParlAI", "fault", "This study needs ParlAI, which is missing.", remedy)
    if import_seconds:
        status, _, complained = _python("-c", _IMPORT_PARLAI, seconds=import_seconds)
        if status:
            causes = [line for line in complained.splitlines() if "Error: " in line]
            text = f"ParlAI cannot be imported: {causes[0] if causes else status}."
            return Finding("ParlAI", "fault", text, remedy)
        if status == 0:
            return Finding("ParlAI", "ok", "It is installed, and imports.")
    return Finding("ParlAI", "ok", "It is installed.")
