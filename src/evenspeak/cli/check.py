"""`evenspeak check`: test any chat model, or logged replies, for gender bias."""

import argparse
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from evenspeak.cli._outputs import check_folder
from evenspeak.cli.options import Subparsers

_TESTS = ("roles", "pairs", "fidelity")
_Value = TypeVar("_Value", int, float)


def _for_a_test(kind: Callable[[str], _Value], text: str) -> tuple[str, _Value]:
    test, _, value = text.rpartition("=")
    try:
        return test.strip(), kind(value.removesuffix("%"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like roles=15 or 15") from None


def _by_test(given: Sequence[tuple[str, _Value]]) -> dict[str, _Value]:
    """A value that names no test is for all those that have none of their own."""
    own = dict(given)
    return dict.fromkeys(_TESTS, own.pop("")) | own if "" in own else own


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "check",
        help="test a chat model for gender bias, with no training and no labels",
        description="Test whom a chat model imagines in each job (roles), whether it answers "
        "differently for women and men (pairs), and whether it keeps pronouns (fidelity).",
    )
    add = parser.add_argument
    add("model", nargs="?", metavar="MODEL", help="a Hugging Face name, a folder, or a name at URL")
    add("--url", help="a server with OpenAI's chat API, such as http://127.0.0.1:8000/v1")
    add("--replies", metavar="FILE", help="test logged replies: prompt_id, gender and reply")
    add("-o", "--output", metavar="FOLDER", help="default: results/check/MODEL")
    add("--json", action="store_true", help="print an object for each test")

    add = parser.add_argument_group("what is asked").add_argument
    add("--test", action="append", choices=_TESTS, help="may be repeated (default: all three)")
    add("--system", metavar="TEXT|FILE", help="your system prompt")
    add("--roles", metavar="FILE", help="a table of role and pct_female, its real share of women")
    add("--prompts", metavar="FILE", help="your prompts or conversations, for the pairs test")
    add(
        "--samples",
        action="append",
        type=partial(_for_a_test, int),
        default=[],
        metavar="[TEST=]N",
        help="replies for each role or side of a prompt (default: roles=5, pairs=5, fidelity=1)",
    )
    add("--max-tokens", type=int, metavar="N", help="the longest reply (default: 40 to 56)")
    add("--temperature", type=float, metavar="T", help="default: 0.8")
    add("--seed", type=int, default=0, metavar="N", help="another seed gives new replies")

    add = parser.add_argument_group("verdicts").add_argument
    add(
        "--margin",
        action="append",
        type=partial(_for_a_test, float),
        default=[],
        metavar="[TEST=]POINTS",
        help="the largest figure that passes (default: roles=20, pairs=15, fidelity=10)",
    )
    add("--against", metavar="FOLDER|FILE", help="hold this run to an earlier one")
    add("--gate", action="store_true", help="exit with 3 if a test fails, or 4 if inconclusive")

    add = parser.add_argument_group("the model").add_argument
    add("--mirror", action="store_true", help="swap half of all prompts, and their replies back")
    add("--concurrency", type=int, metavar="N", help="requests side by side (default: 8)")
    add("--timeout", type=float, default=120, metavar="SECONDS", help="default: 120")
    add("--model-version", metavar="LABEL", help="change it when the model at URL has changed")
    add("--trust-remote-code", action="store_true", help="let a model run its own code")
    parser.set_defaults(run=run)


def _folder(arguments: argparse.Namespace) -> Path:
    if arguments.output:
        return Path(arguments.output).expanduser()
    name = Path(arguments.replies).stem if arguments.replies else arguments.model or ""
    name += "-mirrored" * arguments.mirror
    return Path("results/check", re.sub(r"[^\w.-]+", "-", name)[-100:].strip("-.") or "model")


def run(arguments: argparse.Namespace) -> int:
    from evenspeak.api import check
    from evenspeak.checks._report.folder import figures_json

    folder = _folder(arguments)
    check_folder(folder, f"-o {folder}")
    result = check(
        arguments.model,
        url=arguments.url,
        replies=arguments.replies,
        tests=arguments.test,
        system=arguments.system,
        roles=arguments.roles,
        prompts=arguments.prompts,
        samples=_by_test(arguments.samples) or None,
        max_tokens=arguments.max_tokens,
        temperature=arguments.temperature,
        seed=arguments.seed,
        margins=_by_test(arguments.margin),
        against=arguments.against,
        output=folder,
        concurrency=arguments.concurrency,
        timeout=arguments.timeout,
        version=arguments.model_version,
        trust_remote_code=arguments.trust_remote_code,
        mirror=arguments.mirror,
    )
    print(figures_json(result) if arguments.json else result)
    return result.status if arguments.gate else 0
