"""`evenspeak doctor`: every check, a few timed updates, and the hours that they imply."""

import logging
import math
import os
import shlex
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from evenspeak.errors import InputError
from evenspeak.models.runtime._cards import installed_build, present_cards
from evenspeak.models.runtime.cores import usable_cores
from evenspeak.pipeline._cluster import slurm
from evenspeak.pipeline._config_files import read_config
from evenspeak.pipeline._doctor import cluster, files, room, software, workload
from evenspeak.pipeline._doctor.findings import Finding, fault_of, size_of
from evenspeak.pipeline.launch import _config_path
from evenspeak.pipeline.plans._arms import ArmPlan
from evenspeak.pipeline.plans._evidence import EvidencePlan
from evenspeak.pipeline.plans.embeddings import EmbeddingPlan
from evenspeak.pipeline.plans.rounds import Rounds
from evenspeak.pipeline.plans.sweep import Sweep
from evenspeak.pipeline.plans.translation import TranslationPlan
from evenspeak.pipeline.study import Study

log = logging.getLogger(__name__)

_SECONDS, _LEAST_TRIAL_SECONDS, _PARLAI_SECONDS = 55, 30, 15
_COMPILING_SECONDS, _EXAMPLES_IF_UNKNOWN = 240, 10_000
_SECTIONS = ("corpus", "positive", "test_corpus")
# Every run makes these, whatever its target, and each checks its part of the config.
_PLANS = (EvidencePlan, Sweep, Rounds, EmbeddingPlan, TranslationPlan)
_TOPICS = ("config", "device", "precision", "ParlAI", "file", "disk", "memory", "Slurm", "time")


@dataclass
class Report:
    """What the doctor found. Its fields are the keys of `--json`."""

    study: str | None = None
    runs_on: str = "machine"
    device: str | None = None
    gpu: str | None = None
    driver: str | None = None
    torch: str | None = None
    precision: str | None = None
    compiled: bool | None = None
    seconds_per_update: float | None = None
    hours: float | None = None
    hours_low: float | None = None
    hours_high: float | None = None
    checks: list[Finding] = field(default_factory=list)

    @property
    def ready(self) -> bool:
        return all(finding.status != "fault" for finding in self.checks)

    def to_dict(self) -> dict[str, Any]:
        return {"ready": self.ready, **asdict(self)}


def _timing_task(
    study: Study, corpus: workload.Corpus | None, jobs: Sequence[workload.Training]
) -> dict[str, Any] | None:
    """Say how to time the largest fine-tune. None for a model that would have to be downloaded."""
    base, converted = study.config["base_model"], Path(study.path("base_model"))
    model = converted if base["kind"] != "scratch" and converted.is_dir() else None
    if base["kind"] == "huggingface" and not (
        model := files.cached_hub_model(base["path"]) or model
    ):
        return None
    finetunes = jobs[base["kind"] == "scratch" :]
    unknown = workload.Training(study.training(next(iter(study.models))), _EXAMPLES_IF_UNKNOWN, 0)
    job = max(finetunes, key=lambda job: job.train, default=unknown)
    return {
        "model": model and str(model),
        "trust_remote_code": base["trust_remote_code"],
        "shape": base["architecture"] if base["kind"] == "scratch" else None,
        "settings": job.settings,
        "examples": max(1, job.train),
        "gpus": study.config["resources"]["finetune"]["gpu"],
        "lengths": workload.batch_lengths(study, job.settings, corpus),
    }


def _duration(hours: float) -> str:
    if hours >= 1.5:
        return f"{hours:,.0f} hours" if hours >= 10 else f"{hours:.1f} hours"
    return f"{minutes} minutes" if (minutes := round(60 * hours)) > 1 else "a minute"


def _estimate(
    report: Report, batch: int, facts: dict[str, Any], jobs: Sequence[workload.Training]
) -> Iterator[Finding]:
    update = facts["seconds_per_update"]
    # A forward pass is about a third of an update.
    rates = update / batch, facts.get("seconds_per_valid_batch", update / 3) / batch
    report.hours_low, report.hours, report.hours_high = (
        sum(job.seconds(epochs, *rates) for job in jobs) / 3600
        for epochs in (0, workload.USUAL_EPOCHS, math.inf)
    )
    low, usual, high = map(_duration, (report.hours_low, report.hours, report.hours_high))
    text = f"The {len(jobs)} trainings take" if len(jobs) > 1 else "The training takes"
    text += f" about {usual}{', one at a time' * (len(jobs) > 1)}"
    if low != high:
        text += f", if patience ends each after {workload.USUAL_EPOCHS} epochs ({low} to {high})"
    text += ". Generation, the other steps and the start of each job come on top."
    if report.device == "cpu" and report.hours > 48:
        yield Finding("time", "warning", text, "Use a GPU, or set `corpus.sample`.")
    else:
        yield Finding("time", "ok", text)


def _speed(study: Study, facts: dict[str, Any], task: dict[str, Any] | None) -> Iterator[Finding]:
    if task is None:
        command = f"hf download {shlex.quote(study.config['base_model']['path'])}"
        yield Finding("time", "ok", f"Nothing was timed. For the hours, first run `{command}`.")
    elif "model_fault" in facts:
        yield fault_of("time", facts["model_fault"], "Check `base_model`.")
    elif "crash" in facts:
        remedy = "Try `precision: fp32`, a smaller `batch_size`, or a larger machine."
        yield Finding("time", "fault", f"An update failed: {facts['crash']}.", remedy)
    elif "seconds_per_update" not in facts:
        remedy = "Use a GPU, a smaller model or a machine that is less busy."
        yield Finding("time", "warning", "Not one update ended within the minute.", remedy)
    else:
        text = (
            f"{'A compiled' if facts.get('compiled') else 'An'} update of {len(task['lengths'])} "
            f"examples takes {facts['seconds_per_update']:.3g} s ({facts['updates_timed']} timed)"
        )
        if not (task["model"] or task["shape"]):
            text += ", in a model of the paper's size"
        if study.config["engine"] == "parlai":
            text += ", with evenspeak's engine. ParlAI's is slower"
        yield Finding("time", "ok", f"{text}.")


def _sharing(study: Study, facts: dict[str, Any], on_cluster: bool) -> Iterator[Finding]:
    resources = study.config["resources"]
    jobs, threads = resources["jobs_per_gpu"], resources["finetune"]["threads"]
    if jobs == 1 or facts.get("device") != "cuda":
        return
    if (used := jobs * facts.get("card_bytes_used", 0)) > facts["bytes"]:
        text = f"{jobs} jobs take {size_of(used)} of a card that has {size_of(facts['bytes'])}."
        yield Finding("memory", "warning", text, "Lower `resources.jobs_per_gpu`.")
    if not on_cluster and jobs * threads > usable_cores():
        text = f"{jobs} jobs of {threads} threads do not fit in {usable_cores()} cores."
        yield Finding("device", "warning", text, "Lower `resources.finetune.threads`.")


def _on_cluster(
    study: Study, requests: list[cluster.Request], extra: str, parameters: int | None
) -> Iterator[Finding]:
    findings = list(cluster.check_requests(requests))
    yield from findings
    if all(finding.status == "ok" for finding in findings):
        yield cluster.rehearse(requests[0], study, extra)
    asked = 2**20 * study.config["resources"]["finetune"]["mem_mb"]
    text = f"A fine-tune asks for {size_of(asked)}."
    if parameters and asked < (needed := room.training_bytes(parameters)):
        text += f" It takes about {size_of(needed)}."
        yield Finding("memory", "warning", text, "Raise `resources.finetune.mem_mb`.")
    else:
        yield Finding("memory", "ok", text)


def _measured(report: Report, study: Study, key: str) -> workload.Corpus | None:
    try:
        return workload.measure(study, key)
    except (InputError, OSError) as error:
        report.checks.append(fault_of("file", error, f"Check `{key}.path`."))
        return None


def _try_device(
    report: Report, study: Study | None, timing: dict[str, Any] | None, seconds: float
) -> dict[str, Any]:
    """Run the trial, and report the device unless the jobs will use a cluster's GPUs instead."""
    job = study.config["resources"]["finetune"] if study else {"gpu": 1, "threads": 1}
    settings = timing["settings"] if timing else study.config["training"] if study else {}
    wanted, compiles = settings.get("precision", "auto"), settings.get("compile")
    is_elsewhere = report.runs_on == "slurm" and job["gpu"] > 0
    cards = present_cards()
    if is_elsewhere and not cards:
        return {}
    if timing and (compiles is True or (compiles and cards and job["gpu"])):
        log.info("If training would compile its update, timing that takes a minute or two more.")
        seconds += _COMPILING_SECONDS
    task = {"wants_gpu": job["gpu"] > 0, "threads": job["threads"], "precision": wanted}
    facts = software.run_trial({**task, "timing": timing, "time_on_cpu": not is_elsewhere}, seconds)
    if is_elsewhere and facts.get("device") != "cuda":
        return {}
    report.device, report.precision = facts.get("device"), facts.get("precision")
    report.gpu = facts.get("name") or next((card.name for card in cards), None)
    report.driver = next((card.driver for card in cards), None)
    report.compiled = facts.get("compiled")
    report.seconds_per_update = facts.get("seconds_per_update")
    report.checks += software.device_faults(facts)
    if report.device:
        report.checks.append(software.describe_device(facts, report.driver, job["gpu"] > 0))
        report.checks.append(software.judge_precision(facts, wanted))
    return facts


def _examine(report: Report, study: Study, config: str, site: dict[str, str] | None) -> None:
    deadline, base = time.monotonic() + _SECONDS, study.config["base_model"]
    with ThreadPoolExecutor() as pool:
        checking = pool.submit(files.check_files, study)
        needs_parlai = "parlai" in (base["kind"], study.config["engine"])
        parlai = pool.submit(software.judge_parlai, _PARLAI_SECONDS) if needs_parlai else None
        corpus, positive, _ = (_measured(report, study, key) for key in _SECTIONS)
        found, to_download = checking.result()
    report.checks += [*found, parlai.result() if parlai else Finding("ParlAI", "ok", "Not needed.")]

    # Nothing else runs beside the trial, which it would slow.
    jobs = workload.trainings(study, corpus, positive) if corpus else []
    trains = bool(study.corpus_sources) and not study._is_served
    timing = _timing_task(study, corpus, jobs) if trains else None
    seconds = max(_LEAST_TRIAL_SECONDS, deadline - time.monotonic())
    facts = _try_device(report, study, timing, seconds)
    if report.device and trains:
        report.checks += [*_speed(study, facts, timing), *_sharing(study, facts, site is not None)]
    if report.seconds_per_update and corpus and timing:
        report.checks += _estimate(report, len(timing["lengths"]), facts, jobs)
        if corpus.is_partial:
            text = f"Only the first {corpus.examples:,} examples were counted."
            report.checks.append(Finding("time", "warning", text, "Expect longer in proportion."))
    elif report.seconds_per_update:
        text = "The hours need the corpus, or its size in `corpus.expect`."
        report.checks.append(Finding("time", "ok", text))
    elif not trains:
        report.checks.append(Finding("time", "ok", "Only a study of dialogue is timed."))

    # A config for translation alone trains none of the dialogue study's models.
    counted = room.count_parameters(study) if study.corpus_sources else None
    parameters = facts.get("parameters") or counted
    models = [study.path("base_model"), *study.each_run(study.path("models/{model}/seed{seed}"))]
    new = sum(not Path(model).exists() for model in models)
    report.checks += room.check_disk(study, parameters, new, to_download or None)
    report.checks += room.check_leftovers(study)
    if site is None:
        trains_all = not study.config["training"]["lora_rank"]
        report.checks.append(room.check_memory(parameters, report.device == "cpu" and trains_all))
        return
    requests = cluster.requests_of(study, site)
    report.checks += _on_cluster(study, requests, site.get("slurm_extra", ""), parameters)
    if requests[0].gpus:
        report.checks.append(software.judge_build_for_cluster(requests[0].gpu_type))
    if requests[0].gpus and not report.device:
        command = shlex.join([*cluster.srun_command(requests[0]), "evenspeak", "doctor", config])
        text = f"This node has no GPU to time. For the driver and the hours, run:\n  {command}"
        report.checks.append(Finding("time", "ok", text))


def examine(config: str, profile: str | None = None, local: bool = False) -> Report:
    """Judge a study for Slurm on a login node or with a `profile`, and else for this machine."""
    path = _config_path(config)
    may_queue = not (local or os.environ.get("SLURM_JOB_ID"))
    on_cluster = bool(profile or (may_queue and slurm.partitions()))
    site = cluster.read_profile(profile) if on_cluster else None
    build = installed_build()
    version = build.version if build else None
    report = Report(runs_on="slurm" if on_cluster else "machine", torch=version)
    try:
        study = Study(read_config(path))
        for plan in (ArmPlan,) if "llm" in study.config else _PLANS:
            plan(study)
    except InputError as error:
        report.checks.append(fault_of("config", error, "config/README.md lists every key."))
        _try_device(report, None, None, _SECONDS)
    else:
        report.study = study.name
        _examine(report, study, config, site)
    report.checks.sort(key=lambda finding: _TOPICS.index(finding.topic))
    return report
