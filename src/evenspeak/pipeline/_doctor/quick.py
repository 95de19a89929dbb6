"""The checks that a study makes before its first job. They use no network.

They look only at the jobs that are about to run, and start torch only where there is a GPU.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evenspeak.errors import InputError
from evenspeak.models.runtime._cards import cpu_was_chosen, present_cards, slurm_granted_a_card
from evenspeak.pipeline._doctor import room, software
from evenspeak.pipeline._doctor.cluster import Request, check_requests, cluster_in
from evenspeak.pipeline._doctor.findings import Finding
from evenspeak.pipeline.study import Study

_TORCH_SECONDS = 120


def _script(job: Any) -> str:
    return Path(str(job.input.get("script", ""))).stem


def _request(job: Any) -> Request:
    def text(name: str) -> str | None:
        return str(value) if (value := job.resources.get(name)) else None

    kind, gpus = text("gpu_model"), job.resources.get("gpu", 0)
    if gres := re.fullmatch(r"gpu(?::([^:]+))??(?::(\d+))?", text("gres") or ""):
        kind, gpus = gres[1], int(gres[2] or 1)
    account, partition = text("slurm_account"), text("slurm_partition")
    return Request(account, partition, kind, gpus, cluster_in(job.resources))


def _local_device(requests: Sequence[Request]) -> Iterator[Finding]:
    wants_gpu = any(request.gpus for request in requests) and not cpu_was_chosen()
    if wants_gpu and (slurm_granted_a_card() or present_cards()):
        task = {"wants_gpu": True, "threads": 1, "precision": "auto", "timing": None}
        yield from software.device_faults(software.run_trial(task, _TORCH_SECONDS))


def quick_findings(
    study: Study, jobs: Sequence[Any], executor: str, has_own_software: bool
) -> Iterator[Finding]:
    """Check what these jobs need. With `has_own_software` they run in another environment."""
    scripts = [_script(job) for job in jobs]
    requests = [_request(job) for job in jobs if executor == "local" or not job.is_local]
    if executor == "slurm" and requests:
        yield from check_requests(requests)
    if not has_own_software:
        if any(script.endswith("_parlai") for script in scripts):
            yield software.judge_parlai()
        if executor == "local":
            yield from _local_device(requests)
        elif executor == "slurm":
            kinds = dict.fromkeys(request.gpu_type for request in requests if request.gpus)
            yield from dict.fromkeys(map(software.judge_build_for_cluster, kinds))
    # A model that is trained again takes the room of the one that it replaces.
    trained = [job for job in jobs if _script(job).startswith("finetune")]
    new = sum(not Path(job.output.checkpoint).exists() for job in trained)
    parameters = room.count_parameters(study)
    yield from room.check_disk(study, parameters, new, 0 if "download" in scripts else None)
    if trained and executor == "local":
        # A GPU that cannot be used has been reported above, so this errs on the lenient side.
        yield room.check_memory(parameters, on_cpu=False)


def check_before_start(workflow: Any, study: Study, log: logging.Logger) -> None:
    """Log each warning, and raise one error that lists every fault."""
    if workflow.touch:
        return
    jobs = [job for job in workflow.dag.needrun_jobs() if _script(job)]
    executor = "local" if workflow.local_exec else workflow.executor_plugin.name
    has_own_software = bool(workflow.deployment_settings.deployment_method)
    findings = list(quick_findings(study, jobs, executor, has_own_software))
    for finding in findings:
        if finding.status == "warning":
            log.warning("Warning: %s", finding)
    if faults := [str(finding) for finding in findings if finding.status == "fault"]:
        lines = ["  - " + fault.replace("\n", "\n    ") for fault in faults]
        closing = (
            "No job was started. `evenspeak doctor` checks more; --no-hooks skips these checks."
        )
        raise InputError("\n".join(["The study cannot run here:", *lines, closing]))
