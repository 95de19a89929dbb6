"""A real one-node Slurm that nothing outside its namespaces can see or reach."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CONFIGS = ("/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/run/slurm/conf/slurm.conf")
_PROGRAMS = ("slurmctld", "slurmd", "munged", "ip", "unshare", "nsenter")
# Slurm's executor waits 10 s longer after each poll that finds no job ended, and has no setting
# for that. This Snakemake polls every 2 s. Those that it starts in its jobs are the usual ones.
_PROMPT_SNAKEMAKE = """
import asyncio
from unittest.mock import patch
from snakemake.cli import main
from snakemake_executor_plugin_slurm import Executor
with patch.object(Executor, "sleep", lambda self: asyncio.sleep(2)):
    main()
"""
_STUDY = ("--profile", "slurm", "--configfile", "study.yaml")
SNAKEMAKE = (sys.executable, "-c", _PROMPT_SNAKEMAKE, *_STUDY)
# torch can do nothing with a stand-in GPU, so a job that is granted one would stop.
ON_THE_CPU = ("env", "EVENSPEAK_DEVICE=cpu")


class CannotStartError(Exception):
    pass


@dataclass(frozen=True)
class Cluster:
    holder: int

    def command(self, *arguments, folder="/"):
        """Return `arguments` as a command that runs on the cluster's login node."""
        spaces = f"/proc/{self.holder}/ns"
        enter = [f"--net={spaces}/net", f"--mount={spaces}/mnt", f"--pid={spaces}/pid_for_children"]
        return ["nsenter", *enter, "env", f"--chdir={folder}", *map(str, arguments)]

    def run(self, *arguments):
        return subprocess.check_output(self.command(*arguments), text=True, timeout=60)

    def jobs(self):
        """Return Slurm's record of each job, in the order of submission."""
        text = self.run("scontrol", "--oneliner", "--details", "show", "job")
        return [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in re.findall("JobId=.*", text)]


def _check_machine(configs):
    for config in filter(None, [*configs, os.environ.get("SLURM_CONF")]):
        if Path(config).exists():
            raise CannotStartError(f"This machine already has a Slurm config, {config}.")
    if missing := [program for program in _PROGRAMS if not shutil.which(program)]:
        raise CannotStartError(
            f"{', '.join(missing)} not found. As root: apt-get install slurm-wlm munge iproute2"
        )
    if os.geteuid():
        raise CannotStartError("Only root can make the namespaces and the stand-in GPUs.")


@contextmanager
def one_node_slurm(logs, configs=CONFIGS):
    """Start Slurm with two stand-in GPUs. It ends with the block, or with this process."""
    _check_machine(configs)
    command = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--fork", "--kill-child"]
    command += ["bash", Path(__file__).with_name("start_slurm.sh"), logs]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if (said := holder.stdout.readline()) != b"ready\n":
            raise CannotStartError(
                f"Slurm did not start.\n{(said + holder.stdout.read()).decode()}"
            )
        yield Cluster(holder.pid)
