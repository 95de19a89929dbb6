"""Start Snakemake on the bundled workflow, in the current folder."""

import importlib.util
import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evenspeak.bundle import bundled
from evenspeak.errors import InputError
from evenspeak.models.parlai.installed import install_command
from evenspeak.models.runtime._installed import require
from evenspeak.pipeline._config_files import read_config

log = logging.getLogger(__name__)

BUNDLED_STUDIES = {
    "demo": "config/demo.yaml",
    "llm": "config/llm.yaml",
    "paper": "config/config.yaml",
    "reproduction": "config/reproduction.yaml",
    "translation": "config/translation.yaml",
}
_RUNS_NO_JOB = {"-n", "--dry-run", "--dryrun", "--dag", "--rulegraph", "--lint", "--unlock"}
_BRINGS_ITS_OWN_SOFTWARE = {"--sdm", "--software-deployment-method", "--use-conda"}


def _config_path(study: str | Path) -> Path:
    if isinstance(study, str) and study in BUNDLED_STUDIES:
        return bundled(BUNDLED_STUDIES[study])
    if not (path := Path(study).expanduser()).is_file():
        raise InputError(
            f"{study} is not a config file. Name demo, paper or a YAML file; `evenspeak init` "
            "writes one."
        )
    return path


def _check_parlai(config: dict[str, Any], flags: set[str]) -> None:
    base = config.get("base_model")
    needed = "parlai" in (config.get("engine"), isinstance(base, dict) and base.get("kind"))
    if not needed or flags & _BRINGS_ITS_OWN_SOFTWARE or importlib.util.find_spec("parlai"):
        return
    message = (
        "This study needs ParlAI, whose own pins cannot be met beside a current torch. Install it "
        f"with:\n\n  {install_command()}\n"
    )
    if not flags & _RUNS_NO_JOB:
        raise InputError(message)
    log.warning(message)


def _separated(arguments: Sequence[str]) -> Iterator[str]:
    for argument in arguments:
        flag, equals, value = argument.partition("=")
        ours = equals and flag in ("--profile", "--configfile", "--configfiles")
        yield from (flag, value) if ours else (argument,)


def snakemake_command(study: str | Path, arguments: Sequence[str] = ()) -> list[str]:
    """Return the command that runs `demo`, `paper` or a config, with more Snakemake arguments."""
    config = _config_path(study)
    rest = list(_separated(arguments))
    flags = {argument.partition("=")[0] for argument in rest}
    _check_parlai(read_config(config), flags)
    for index, flag in reversed(list(enumerate(rest[:-1]))):
        if flag == "--profile" and rest[index + 1] == "slurm" and not Path("slurm").exists():
            rest[index + 1] = str(bundled("profiles/slurm"))
        elif flag in ("--configfile", "--configfiles"):
            # Snakemake keeps only the last such flag, and merges its files in order.
            rest.insert(index + 1, str(config))
    # On a cluster, this machine's cores would cap those of every job.
    elsewhere = flags & {"--profile", "--executor", "-e"} or os.environ.get("SNAKEMAKE_PROFILE")
    cores = (
        []
        if elsewhere or any(flag.startswith(("-j", "--jobs")) for flag in flags)
        else ["--cores", "all"]
    )
    # --snakefile comes last, so that --configfile cannot take a target for another file.
    ours = ["--configfile", str(config), *cores, "--snakefile", str(bundled("Snakefile"))]
    return [sys.executable, "-m", "snakemake", *ours, *rest]


@contextmanager
def _passing_on_termination(child: subprocess.Popen[bytes]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def run_workflow(study: str | Path, arguments: Sequence[str] = ()) -> int:
    """Run a study, and return Snakemake's exit status."""
    require("snakemake", "A study")
    with (
        subprocess.Popen(snakemake_command(study, arguments)) as child,
        _passing_on_termination(child),
    ):
        try:
            status = child.wait()
        except KeyboardInterrupt:
            # A terminal has told Snakemake too, which now tidies up. A notebook tells only us.
            try:
                child.wait(timeout=10)
            except subprocess.TimeoutExpired:
                child.send_signal(signal.SIGINT)
                child.wait()
            raise
    return status if status >= 0 else 128 - status
