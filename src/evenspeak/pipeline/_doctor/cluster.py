"""Whether Slurm has the account, partitions and GPUs that a study's jobs ask for."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from evenspeak.bundle import bundled
from evenspeak.errors import InputError
from evenspeak.pipeline._cluster import slurm
from evenspeak.pipeline._config_files import refuse_repeated_keys
from evenspeak.pipeline._doctor.findings import Finding
from evenspeak.pipeline.schema import suggestion
from evenspeak.pipeline.study import Study

_IN_PROFILE = "in the Slurm profile's `default-resources`"


@dataclass(frozen=True)
class Request:
    """What a queued job asks for. None takes the cluster's default."""

    account: str | None
    partition: str | None
    gpu_type: str | None = None
    gpus: int = 0
    # Another cluster than this login node's.
    cluster: str | None = None
    # Further flags of both sbatch and srun.
    options: tuple[str, ...] = ()


def cluster_in(resources: Any) -> str | None:
    """Return the cluster that a job's or a profile's resources name, as the executor finds it."""
    return next(filter(None, map(resources.get, ("cluster", "clusters", "slurm_cluster"))), None)


def read_profile(name: str | None) -> dict[str, str]:
    """Return the `default-resources` that a profile sets. `slurm` is found as `run` finds it."""
    folder = Path(name or "slurm").expanduser()
    if not folder.exists() and name in (None, "slurm"):
        folder = bundled("profiles/slurm")
    file = folder / "config.yaml" if folder.is_dir() else folder
    try:
        profile = yaml.safe_load(file.read_bytes())
        given: Any = profile.get("default-resources") or {}
        pairs = given.items() if isinstance(given, dict) else (x.split("=", 1) for x in given)
        texts = {key: str(value).strip("'\"") for key, value in pairs}
        # The executor takes these two as settings of its own.
        for key in ("qos", "reservation"):
            texts[key] = str(profile.get(f"slurm-{key}") or texts.get(key))
    except (OSError, yaml.YAMLError, AttributeError, ValueError, TypeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{file} cannot be read as a Snakemake profile ({cause}). Name a folder such as "
            "profiles/slurm."
        ) from error
    # A second `default-resources`, pasted in, would silently drop one of the two.
    refuse_repeated_keys([file])
    return {key: text for key, text in texts.items() if text not in ("None", "")}


def requests_of(study: Study, site: dict[str, str]) -> list[Request]:
    """Return what the study's GPU jobs and its other queued jobs will ask for."""
    account, named = site.get("slurm_account"), site.get("slurm_partition")
    gpus = max(study.config["resources"][kind]["gpu"] for kind in ("finetune", "generate"))
    options = [f"--{k}={site[k]}" for k in ("qos", "constraint", "reservation") if k in site]
    on_cpu = Request(
        account, named or site.get("cpu_partition"), None, 0, cluster_in(site), tuple(options)
    )
    partition = named or site.get("gpu_partition")
    on_gpu = replace(on_cpu, partition=partition, gpu_type=site.get("gpu_type"), gpus=gpus)
    return [*[on_gpu] * bool(gpus), on_cpu]


def _account(account: str | None) -> Finding:
    known = slurm.accounts()
    unknown = [n for n in re.split(r"[,\s]+", account or "") if n and n.lower() not in known]
    if known and unknown:
        remedy = f"Set `slurm_account` {_IN_PROFILE}. {suggestion(unknown[0], known)}"
        return Finding("Slurm", "fault", f"You have no account '{unknown[0]}'.", remedy)
    if account:
        checked = "is yours" if known else "cannot be checked, since Slurm lists none"
        return Finding("Slurm", "ok", f"The account {account} {checked}.")
    yours = f" Yours are: {', '.join(known)}." if known else ""
    return Finding("Slurm", "ok", f"No account is set, so the cluster's default is used.{yours}")


def _gpus(request: Request, chosen: list[slurm.Partition], name: str) -> Finding | None:
    offered: dict[str, int] = {}
    for kind, count in (pair for partition in chosen for pair in partition.gpus.items()):
        offered[kind] = max(count, offered.get(kind, 0))
    if not offered:
        others = [p.name for p in slurm.partitions().values() if p.gpus]
        remedy = f"Set `gpu_partition` {_IN_PROFILE} to one of: {', '.join(others)}."
        remedy = remedy if others else "None has any: set `gpu: 0` in the config's `resources`."
        # Some clusters route a job that names no partition by what it asks for.
        is_sure = request.partition or not others
        text = f"The partition {name} has no GPUs."
        return Finding("Slurm", "fault" if is_sure else "warning", text, remedy)
    if request.gpu_type and request.gpu_type not in offered:
        kinds = [kind for kind in offered if kind]
        hint = suggestion(request.gpu_type, kinds) if kinds else "Its GPUs have no type: use null."
        text = f"The partition {name} has no GPU of the type '{request.gpu_type}'."
        return Finding("Slurm", "fault", text, f"Set `gpu_type` {_IN_PROFILE}. {hint}")
    if request.gpu_type and not re.fullmatch(r"[\w.]+", request.gpu_type):
        text = f"Snakemake's Slurm executor refuses the name '{request.gpu_type}'."
        remedy = "Set `gpu_type: null`, and choose the card by `gpu_partition` or `constraint`."
        return Finding("Slurm", "fault", text, remedy)
    most = offered[request.gpu_type] if request.gpu_type else max(offered.values())
    if request.gpus > most:
        text = f"A job asks for {request.gpus} GPUs, and a node of {name} has at most {most}."
        return Finding("Slurm", "fault", text, "Lower `resources.finetune.gpu`.")
    return None


def _partition(request: Request) -> Finding:
    known, key = slurm.partitions(), "gpu_partition" if request.gpus else "cpu_partition"
    remedy = f"Set `{key}` {_IN_PROFILE}."
    for name in (request.partition or "").split(","):
        if name and name not in known:
            text = f"There is no partition '{name}'."
            return Finding("Slurm", "fault", text, f"{remedy} {suggestion(name, known)}")
    if not (chosen := slurm.partitions_named(request.partition)):
        text = "The cluster has no default partition."
        return Finding("Slurm", "warning", text, f"{remedy} Choose from: {', '.join(known)}.")
    name = ",".join(partition.name for partition in chosen)
    if request.gpus and (finding := _gpus(request, chosen, name)):
        return finding
    if not any(partition.is_up for partition in chosen):
        return Finding(
            "Slurm", "warning", f"The partition {name} is not up.", f"Wait. Or: {remedy}"
        )
    minutes = slurm.limit("runtime", request.partition)
    jobs = f"GPU jobs run on {request.gpu_type or 'any GPU'}" if request.gpus else "Others run"
    limit = f"for at most {minutes:,} minutes" if minutes else "with no time limit"
    return Finding("Slurm", "ok", f"{jobs} in {name}, {limit}.")


def check_requests(requests: Iterable[Request]) -> Iterator[Finding]:
    """Check each distinct request against what `sinfo` and the accounts say."""
    # sinfo describes only this cluster.
    distinct = [request for request in dict.fromkeys(requests) if not request.cluster]
    if not slurm.partitions():
        remedy = "Run this on a login node, where `sinfo` lists the partitions."
        yield Finding("Slurm", "fault", "Slurm does not answer.", remedy)
        return
    yield from map(_account, dict.fromkeys(request.account for request in distinct))
    yield from dict.fromkeys(map(_partition, distinct))


def _flags(request: Request) -> list[str]:
    kind = f"{request.gpu_type}:" if request.gpu_type else ""
    flags = {"account": request.account, "partition": request.partition}
    flags["gpus"] = f"{kind}{request.gpus}" if request.gpus else None
    flags["clusters"] = request.cluster
    return [*(f"--{name}={value}" for name, value in flags.items() if value), *request.options]


def srun_command(request: Request) -> list[str]:
    """Return the start of a command that runs where this request would."""
    return ["srun", *_flags(request), "--cpus-per-task=4", "--mem=16G", "--time=10"]


def rehearse(request: Request, study: Study, extra: str) -> Finding:
    """Ask Slurm whether it would accept a fine-tune. Only this shows a QOS's or a site's rules."""
    job = study.config["resources"]["finetune"]
    minutes, memory = (
        min(job[name], slurm.limit(name, request.partition) or job[name])
        for name in ("runtime", "mem_mb")
    )
    flags = [*_flags(request), f"--cpus-per-task={job['threads']}"]
    flags += [f"--mem={memory}", f"--time={minutes}", *shlex.split(extra)]
    accepted, said = slurm.ask("sbatch", "--test-only", *flags, "--wrap=true")
    if accepted:
        return Finding("Slurm", "ok", "`sbatch --test-only` accepts a fine-tune's request.")
    text = f"Slurm refuses `sbatch {' '.join(flags)}`: {' '.join(said.split()).rstrip('.')}."
    return Finding("Slurm", "fault", text, "Change `resources.finetune`, or the Slurm profile.")
