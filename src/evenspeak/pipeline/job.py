"""Run a workflow script: read its flags from its signature, log, and report faults plainly."""

import argparse
import ast
import dataclasses
import gc
import inspect
import logging
import sys
import types
import typing
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from evenspeak.errors import InputError

log = logging.getLogger("evenspeak")


def _build(kind: Any, value: Any) -> Any:
    """Turn plain data from the config into `kind`, which may nest dataclasses."""
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        return kind(**{name: _build(hints[name], item) for name, item in value.items()})
    if typing.get_origin(kind) is tuple and isinstance(value, list):
        return tuple(value)
    return value


def _parse(kind: Any, text: str) -> Any:
    if typing.get_origin(kind) is typing.Literal:
        return text
    # A dict or a bool arrives as its Python literal.
    return kind(text) if kind in (Path, str, int, float) else _build(kind, ast.literal_eval(text))


def _add_flag(parser: argparse.ArgumentParser, parameter: inspect.Parameter, kind: Any) -> None:
    options: dict[str, Any] = {"required": parameter.default is parameter.empty}
    if not options["required"]:
        options["default"] = parameter.default
    if typing.get_origin(kind) is list:
        options["nargs"], kind = "*", typing.get_args(kind)[0]
    elif typing.get_origin(kind) is types.UnionType:
        # An absent optional input leaves its flag with no value.
        options["nargs"], kind = "?", typing.get_args(kind)[0]
    flag = "--" + parameter.name.replace("_", "-")
    parser.add_argument(flag, type=partial(_parse, kind), **options)


def _start_log(path: Path | None) -> None:
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(logging.StreamHandler())
    if path:
        file = logging.FileHandler(path, encoding="utf-8")
        file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        log.addHandler(file)


def run_job(main: Callable[..., None]) -> None:
    """Call `main` with a command-line flag for each of its parameters, plus `--log`."""
    parser = argparse.ArgumentParser(description=main.__doc__, allow_abbrev=False)
    parser.add_argument("--log", type=Path)
    parser.add_argument("--input-checksums", nargs="*", help="checksums, which only decide reruns")
    hints = typing.get_type_hints(main)
    for name, parameter in inspect.signature(main).parameters.items():
        _add_flag(parser, parameter, hints[name])
    arguments = vars(parser.parse_args())
    del arguments["input_checksums"]
    _start_log(arguments.pop("log"))
    try:
        main(**arguments)
    except (InputError, OSError) as error:
        log.error("Error: %s", error)
        sys.exit(1)
    except Exception:
        log.exception("The job failed.")
        sys.exit(1)
    # Python would search every object for garbage as it exits, which takes a second with torch.
    gc.freeze()
