"""`evenspeak run`: the whole study, from an installed package."""

import argparse

from evenspeak.cli.options import Subparsers


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "run",
        help="run a study in the current folder",
        usage="%(prog)s demo|paper|CONFIG [-- SNAKEMAKE ARGS]",
        description="Run a study on all cores. Its results go under results/ in this folder.",
    )
    parser.add_argument(
        "study",
        metavar="demo|paper|CONFIG",
        help="demo, llm, paper, reproduction, translation or a file",
    )
    parser.add_argument(
        "snakemake",
        nargs=argparse.REMAINDER,
        metavar="SNAKEMAKE ARGS",
        help="such as --dry-run, --cores 4 or --profile slurm",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from evenspeak.pipeline.launch import run_workflow

    # Whether argparse keeps the separator depends on the version of Python.
    rest = arguments.snakemake[arguments.snakemake[:1] == ["--"] :]
    return run_workflow(arguments.study, rest)
