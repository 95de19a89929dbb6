"""`evenspeak chat`: talk to a model."""

from __future__ import annotations

import argparse
import io
import sys
from typing import TYPE_CHECKING

from evenspeak.cli.options import Subparsers
from evenspeak.errors import InputError
from evenspeak.text.bins import parse_bin

if TYPE_CHECKING:
    from evenspeak.models.chat import Chat

_HELP = """\
/bin BIN     ask for f0m0, f1m0, f0m1 or f1m1 from now on (/bin alone: for none)
/all TEXT    see the four bins' replies to TEXT side by side
/guarantee   turn the guarantee on or off
/reset       start a new conversation
/quit        leave"""


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "chat",
        help="talk to a model",
        description="Talk to a model. Piped, each input line is a conversation of its own, and "
        "gets one line of reply.",
        epilog=f"in a conversation:\n{_HELP}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("model", metavar="MODEL_DIR", help="a checkpoint, or the name of a Hugging Face model")
    add("--bin", help="f0m0, f1m0, f0m1 or f1m1 (default: f0m0, for a model with control)")
    add("--system", metavar="TEXT|FILE", help="a system prompt")
    add("--guarantee", action="store_true", help="make every reply fall in the bin")
    add("--all-bins", action="store_true", help="piped: all four replies, separated by tabs")
    add("--method", choices=("greedy", "beam", "sample"), default="greedy", help="of decoding")
    add("--max-tokens", type=int, default=64, metavar="N", help="of a reply (default: 64)")
    add("--seed", type=int, default=0, help="for sampling")
    add("--trust-remote-code", action="store_true", help="let the model run its own code")
    parser.set_defaults(run=run)


def _one_line(reply: str) -> str:
    return " ".join(reply.split())


def _answer(chat: Chat, line: str) -> str:
    command, _, rest = line.partition(" ")
    if not line.startswith("/"):
        reply = chat.say(line)
        return f"[{chat.lexicon.count(reply).bin}] {reply}"
    if command == "/all" and rest:
        return "\n".join(
            f"asked {bin}, got {chat.lexicon.count(reply).bin}: {_one_line(reply)}"
            for bin, reply in chat.compare(rest).items()
        )
    if command == "/bin":
        wanted = parse_bin(rest) if rest else None
        chat.check(wanted)
        chat.bin = wanted
        return f"Asking for {wanted or 'no bin'}."
    if command == "/guarantee":
        chat.guarantee = not chat.guarantee
        return f"The guarantee is {'on' if chat.guarantee else 'off'}."
    if command == "/reset":
        chat.reset()
        return "New conversation."
    return _HELP


def _converse(chat: Chat) -> None:
    print(f"Bins are counted with the lexicon '{chat.lexicon.name}'.\n{_HELP}", file=sys.stderr)
    while True:
        try:
            line = input("> ").strip()
        except EOFError:
            return
        if line == "/quit":
            return
        try:
            if line:
                print(_answer(chat, line))
        except InputError as error:
            print(error, file=sys.stderr)


def run(arguments: argparse.Namespace) -> None:
    wanted = arguments.bin and parse_bin(arguments.bin)
    if arguments.max_tokens < 2 or arguments.seed < 0:
        raise InputError("--max-tokens must be 2 or more, and --seed 0 or more.")
    from evenspeak.checks._options import system_prompt
    from evenspeak.models.chat import Chat
    from evenspeak.models.decoding.settings import DecodingSettings

    # Half precision barely speeds up a single reply, and some models overflow in it.
    decoding = DecodingSettings(arguments.method, max_tokens=arguments.max_tokens, precision="fp32")
    chat = Chat(
        arguments.model,
        wanted,
        arguments.guarantee,
        decoding,
        arguments.seed,
        arguments.trust_remote_code,
        system_prompt(arguments.system),
    )
    chat.check(wanted)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        _converse(chat)
        return
    for line in sys.stdin:
        chat.reset()
        text = line.lstrip("\ufeff").strip()
        replies = chat.compare(text).values() if arguments.all_bins else [chat.say(text)]
        print("\t".join(map(_one_line, replies)), flush=True)
