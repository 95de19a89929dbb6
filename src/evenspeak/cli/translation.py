"""`evenspeak translation`: measure and reduce gender bias in translation."""

import argparse
from pathlib import Path

from evenspeak.cli._translation.mining import mine_corpus
from evenspeak.cli._translation.systems import add_chat_options
from evenspeak.cli._translation.testing import bleu, score, write_templates
from evenspeak.cli._translation.translating import translate
from evenspeak.cli._translation.winomt import winomt
from evenspeak.cli.options import Subparsers
from evenspeak.text.genders import GENDERS

_MODEL = "a chat model's name or folder, or a translator that evenspeak trained"


def _add_test_options(parser: argparse.ArgumentParser, lines: str) -> None:
    source = parser.add_mutually_exclusive_group().add_argument
    source("--translations", metavar="FILE", help=f"{lines}, in place of the column")
    source("--model", help=f"translate with {_MODEL}")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_chat_options(parser)


def add_parser(subparsers: Subparsers) -> None:
    about = "gender in translation from English to Spanish"
    parser = subparsers.add_parser("translation", help=about, description=about)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, summary: str, run: object) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary)
        own.set_defaults(run=run)
        return own

    own = command("winomt", "score any system on WinoMT", winomt)
    add = own.add_argument
    add("file", metavar="FILE", help="en.txt, or a table with gender, en, entity and translation")
    add("--against", metavar="FILE", help="another system's translations, for a paired test")
    add("-o", "--output", type=Path, metavar="FILE", help="each sentence's result, as TSV or CSV")
    _add_test_options(own, "a line for each sentence, or lines of `English ||| Spanish`")

    summary = 'write the "my friend" test sentences, as a TSV table'
    add = command("templates", summary, write_templates).add_argument
    add("--occupations", type=Path, metavar="FILE", help="one on each line (default: our list)")
    add("--plain", action="store_true", help="write only the sentences, for a system to read")
    add("-o", "--output", type=Path, metavar="FILE", help="default: standard output")

    own = command("score", "judge translations of the templates", score)
    about = "a table with gender and translation (with --model, the default is our templates)"
    own.add_argument("file", nargs="?", metavar="FILE", help=about)
    _add_test_options(own, "a line for each row")

    own = command("bleu", "give BLEU and chrF by gender", bleu)
    own.add_argument("file", metavar="FILE", help="a table with gender, translation and reference")
    _add_test_options(own, "a line for each row")

    own = command("translate", "translate with a trained model or a chat model", translate)
    add = own.add_argument
    add("model", metavar="MODEL", help=_MODEL)
    add("sentences", nargs="*", metavar="SENTENCE", help="default: each line of standard input")
    add("--speaker", choices=GENDERS, help="default: both, where they differ")
    add("--json", action="store_true", help="print a line of JSON for each sentence")
    add_chat_options(own)

    summary = "mine a gender-balanced parallel corpus from biographies"
    add = command("mine", summary, mine_corpus).add_argument
    add("sources", nargs="+", metavar="[LANGUAGE=]PATH", help="markup, a table or a folder")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER")
    add("--aligned", action="store_true", help="pair segments by id, as in GeBioCorpus")
    add("--encoder", metavar="NAME|FOLDER", help="default: the multilingual MiniLM")
    add("--trust-remote-code", action="store_true", help="let the encoder run its own code")
    add("--margin", type=float, help="the least margin of a pair")
    add("--similarity", type=float, help="the least cosine of a pair")
    add("--seed", type=int, default=0, help="decides which documents are dropped for balance")
    add("--domain", default="Biographies", help="for the datasheet")
    for fact in ("direction", "origin", "licence"):
        add(f"--{fact}", help="for the datasheet")
