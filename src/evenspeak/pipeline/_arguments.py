"""Hand a rule's files and settings to its script, so that the rule names each of them once."""

import ast
import shlex
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from evenspeak.pipeline.content import content_of
from evenspeak.pipeline.resources import GpuJob
from evenspeak.pipeline.study import Study

# Snakemake compares each rule's command with the last run's. An edit here reruns every study.
RUN_SCRIPT = "python {input.script:q} {params} --log {log:q}"


def _flag(name: str, value: Any) -> str:
    """Write one argument as `run_job` reads it, quoted for the shell."""
    flag = "--" + name.replace("_", "-")
    if isinstance(value, str) and value.startswith("-"):
        return shlex.quote(f"{flag}={value}")  # Alone, it would be taken for a flag.
    values = value if isinstance(value, list) else [] if value is None else [value]
    return shlex.join([flag, *map(str, values)])


@cache
def _parameters(script: str) -> list[str]:
    definitions = ast.parse(Path(script).read_bytes()).body
    main = next(n for n in definitions if isinstance(n, ast.FunctionDef) and n.name == "main")
    return [parameter.arg for parameter in main.args.args]


def _setting(name: str, value: Any) -> Callable[[Any], str]:
    # Snakemake ignores a change in a function that takes more than wildcards, so this takes no
    # more. And it compares values without their names, so the name is made part of the value.
    return lambda wildcards: _flag(name, value(wildcards) if callable(value) else value)


def arguments(gpu_job: GpuJob | None = None, /, **settings: Any) -> dict[str, Callable[..., str]]:
    """Return a rule's `params`, for use with `RUN_SCRIPT`.

    The script gets every setting, which is a value or a function of the wildcards. It also gets
    each input, output and wildcard that its `main` names, and `threads`. A `gpu_job` adds
    `allotment`. A changed setting reruns the job; other threads or another allotment do not.
    """

    def files(wildcards: Any, input: Any, output: Any, threads: int) -> str:
        offered = {"threads": threads}
        for named in (wildcards, input, output):
            offered |= dict(named.items())
        wanted = (name for name in _parameters(input.script) if name not in settings)
        return " ".join(_flag(name, offered[name]) for name in wanted if name in offered)

    params: dict[str, Callable[..., str]] = {"rule_files": files}
    if gpu_job:
        params["allotment"] = lambda wildcards, threads, resources: _flag(
            "allotment", gpu_job.allotment(wildcards, threads, resources)
        )
    return params | {name: _setting(name, value) for name, value in settings.items()}


def unwatched(**settings: Any) -> dict[str, Callable[..., str]]:
    """Return more `params`, for settings that change no output. A change in one reruns nothing."""

    def setting(name: str, value: Any) -> Callable[..., str]:
        return lambda wildcards, input: _flag(name, value)

    return {name: setting(name, value) for name, value in settings.items()}


def checksums(study: Study, *files: str) -> Callable[[Any], list[str]]:
    """Return the setting `input_checksums`. The files are read only if the rule is needed."""
    return lambda wildcards: content_of(study, *files)
