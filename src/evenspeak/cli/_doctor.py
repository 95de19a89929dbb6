"""`evenspeak doctor`: whether a study can run here, and for how long."""

import argparse
import json
import logging
import shutil
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from evenspeak.cli.options import Subparsers

if TYPE_CHECKING:
    from evenspeak.pipeline._doctor.examination import Report

log = logging.getLogger(__name__)

_MARGIN = 20


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "doctor",
        help="say whether a study can run here, and for how long",
        description="Check the device, ParlAI, the files, the disk, the memory and Slurm, and time "
        "a few updates. It takes up to a minute, and downloads and changes nothing.",
    )
    parser.add_argument(
        "config", nargs="?", default="paper", metavar="CONFIG", help="as for run; default: paper"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--profile", metavar="FOLDER", help="judge for Slurm; default on a login node: slurm"
    )
    where.add_argument("--local", action="store_true", help="judge this machine, and not Slurm")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run)


def _wrapped(text: str) -> Iterator[str]:
    width = max(40, min(120, shutil.get_terminal_size((100, 0)).columns) - _MARGIN)
    for line in text.splitlines():
        indent = "    " * line.startswith("  - ")
        if line.startswith(" ") and not indent:
            yield line  # A command, which must stay whole to be copied.
        else:
            yield from textwrap.wrap(
                line,
                width,
                subsequent_indent=indent,
                break_long_words=False,
                break_on_hyphens=False,
            )


def _lines(report: "Report") -> Iterator[str]:
    for finding in report.checks:
        status = "FAULT" if finding.status == "fault" else finding.status
        start = f"{status:9}{finding.topic}"
        for line in [*_wrapped(finding.text), *_wrapped(finding.remedy or "")]:
            yield f"{start:{_MARGIN}}{line}"
            start = ""
    study = f"The study {report.study}" if report.study else "The study"
    where = "under Slurm" if report.runs_on == "slurm" else "on this machine"
    faults = sum(finding.status == "fault" for finding in report.checks)
    mend = f"{faults} faults are" if faults > 1 else "the fault is"
    yield ""
    yield (
        f"{study} cannot run {where} until {mend} mended."
        if faults
        else f"{study} can run {where}."
    )


def run(arguments: argparse.Namespace) -> int:
    from evenspeak.pipeline._doctor.examination import examine

    log.info("Checking %s, which takes up to a minute.", arguments.config)
    report = examine(arguments.config, arguments.profile, arguments.local)
    print(json.dumps(report.to_dict(), indent=2) if arguments.json else "\n".join(_lines(report)))
    return 0 if report.ready else 1
