"""`evenspeak swap`: the counterfactual copy of a file."""

import argparse
import logging
import sys
from pathlib import Path

from evenspeak.cli.options import Subparsers, add_reading_options, columns_from

log = logging.getLogger(__name__)


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "swap",
        help="write a copy with gendered words swapped",
        description="Swap gendered words. A file comes back in its own format, all else intact.",
    )
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        metavar="FILE",
        help="a file of dialogue (default: standard input, read as text a line at a time)",
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    parser.add_argument("--names", action="store_true", help="swap first names too")
    parser.add_argument(
        "--method",
        choices=("grammar", "dictionary"),
        help="grammar (the default), or the paper's word-for-word dictionary",
    )
    parser.add_argument(
        "--dictionary",
        type=Path,
        metavar="FILE",
        help="the pairs for that method, as in ParlAI's counterfactuals.json",
    )
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from evenspeak.corpus.reading.columns import USUAL_COLUMNS
    from evenspeak.corpus.reading.rewriting import rewrite_file, rewrite_standard_input
    from evenspeak.text.swapping.swapper import Method, make_swapper

    method: Method = arguments.method or ("dictionary" if arguments.dictionary else "grammar")
    swapper = make_swapper(method, arguments.dictionary, arguments.names)
    output = None if arguments.output in (None, "-") else Path(arguments.output)
    columns = columns_from(arguments)
    if arguments.file == "-" and arguments.format in ("auto", "text") and columns == USUAL_COLUMNS:
        if sys.stdin.isatty():
            log.info("Type lines to swap. End with Ctrl-D.")
        rewrite_standard_input(output, swapper.swap_turns)
        return
    read, changed = rewrite_file(
        arguments.file, output, swapper.swap_turns, arguments.format, columns
    )
    if output:
        log.info("Wrote %s: %s of %s texts changed.", output, f"{changed:,}", f"{read:,}")
