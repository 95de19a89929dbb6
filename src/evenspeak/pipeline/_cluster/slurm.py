"""Ask Slurm about its partitions and accounts."""

import getpass
import re
import subprocess
from dataclasses import dataclass, field
from functools import cache
from typing import Any

_PATIENCE_SECONDS = 12


@dataclass
class Partition:
    """A partition's limits. `mem_mb` is its largest node's, and `gpus` the most on one node."""

    name: str
    is_default: bool
    is_up: bool
    minutes: int | None
    mem_mb: int = 0
    # By type. A card that has no type is under "".
    gpus: dict[str, int] = field(default_factory=dict)


def as_typed(resource: Any) -> str | None:
    """Return one of Snakemake's resources as the user wrote it."""
    # Snakemake evaluates a profile's values as Python, where the partition `all` is a function.
    return None if resource.raw in (None, "None") else str(resource.raw).strip("'\"")


def ask(*command: str) -> tuple[bool, str]:
    """Return whether a Slurm command succeeded, and its output or else its complaint."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        return False, f"{command[0]} did not answer in {_PATIENCE_SECONDS} seconds"
    except OSError as error:
        return False, f"{command[0]}: {error.strerror}"
    return not done.returncode, (done.stderr if done.returncode else done.stdout).strip()


def _minutes(limit: str) -> int | None:
    """Read sinfo's [[days-]hours:]minutes:seconds. `infinite` gives None."""
    parts = re.fullmatch(r"(?:(?:(\d+)-)?(\d+):)?(\d+):\d+", limit)
    if parts is None:
        return None
    days, hours, minutes = (int(part or 0) for part in parts.groups())
    return (24 * days + hours) * 60 + minutes


@cache
def partitions() -> dict[str, Partition]:
    """Return the cluster's partitions by name: none if Slurm does not answer."""
    # --exact gives each kind of node a line of its own.
    answered, text = ask("sinfo", "--noheader", "--all", "--exact", "--format=%P|%a|%l|%m|%G")
    found: dict[str, Partition] = {}
    for row in (line.split("|") for line in text.splitlines() if answered):
        if len(row) != 5:
            continue
        starred, state, limit, memory, gres = map(str.strip, row)
        name = starred.removesuffix("*")
        new = Partition(name, name != starred, state == "up", _minutes(limit))
        partition = found.setdefault(name, new)
        partition.mem_mb = max(partition.mem_mb, int(re.sub(r"\D", "", memory) or 0))
        for kind, count in re.findall(r"(?:^|,)gpu:(?:([^:,(]+):)?(?:no_consume:)?(\d+)", gres):
            partition.gpus[kind] = max(partition.gpus.get(kind, 0), int(count))
    return found


def partitions_named(names: object) -> list[Partition]:
    """Return those that exist of a job's partitions, or the default one if it names none."""
    if not names:
        return [partition for partition in partitions().values() if partition.is_default]
    return [partitions()[name] for name in str(names).split(",") if name in partitions()]


def limit(resource: str, names: object) -> int | None:
    """Return the most `runtime` or `mem_mb` that a job may ask of these partitions, if known."""
    limits = [p.minutes if resource == "runtime" else p.mem_mb for p in partitions_named(names)]
    # Slurm can be set to refuse a job that exceeds the limit of any partition that it names.
    return min(filter(None, limits), default=None)


def accounts() -> list[str]:
    """Return the user's accounts, found as Snakemake's executor finds them. There may be none."""
    for command in (
        ("sacctmgr", "-n", "-s", "list", "user", getpass.getuser(), "format=account%256"),
        ("sshare", "-U", "--format", "Account%256", "--noheader"),
    ):
        answered, text = ask(*command)
        if answered and text:
            return sorted(set(text.lower().split()))
    return []
