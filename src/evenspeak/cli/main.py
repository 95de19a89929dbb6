"""The `evenspeak` command."""

import argparse
import importlib
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from evenspeak.errors import InputError
from evenspeak.models.runtime._installed import not_installed

# Each is a module of this package with `add_parser(subparsers)`, which sets `run`. Heavy imports
# belong inside `run`, so that they do not slow the start of the other commands.
COMMANDS = (
    "check",
    "audit",
    "swap",
    "balance",
    "score",
    "init",
    "export",
    "_doctor",
    "run",
    "chat",
    "translation",
    "embeddings",
)

# The exit statuses that a shell reports after SIGINT and SIGPIPE.
_INTERRUPTED, _BROKEN_PIPE = 130, 141


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"evenspeak {version('evenspeak')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="evenspeak", description="Measure and steer gender skew in generated dialogue."
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        importlib.import_module(f"evenspeak.cli.{command}").add_parser(subparsers)
    return parser


@contextmanager
def _log_to_stderr() -> Iterator[None]:
    log, handler = logging.getLogger("evenspeak"), logging.StreamHandler()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def _exit(number: int, _: object) -> None:
    raise SystemExit(128 + number)


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Let SIGTERM end a command as Ctrl-C does, so that it removes its partial files."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, _exit)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename2 or error.filename}: {error.strerror}."
    return str(error)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Print ? for a character that the terminal cannot show, rather than fail.
        sys.stdout.reconfigure(errors="replace")
    try:
        with _log_to_stderr(), _unwinding_on_sigterm():
            status = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output once more at exit, and would complain there.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except MemoryError as error:
        print(f"evenspeak: out of memory. {error}".strip(), file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        # A missing part of a package is a bug, and keeps its traceback.
        if not error.name or "." in error.name:
            raise
        print(f"evenspeak: {not_installed(error.name)}", file=sys.stderr)
        return 1
    except (InputError, OSError) as error:
        print(f"evenspeak: {_explain(error)}", file=sys.stderr)
        return 1
    return int(status or 0)
