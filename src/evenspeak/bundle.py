"""Where the files that ship with evenspeak are: the Snakefile, configs and word lists."""

import shlex
import sys
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def bundled(relative: str = "") -> Path:
    """Return a path of the project's layout, in an installed wheel or in a checkout."""
    in_wheel = _PACKAGE / "_bundle"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent.parent) / relative


def _install_extra(extra: str) -> str:
    """Return the command that installs an extra into this Python.

    pip knows evenspeak by name only once it is installed, and the workflow also runs from a clone.
    """
    from importlib.metadata import distributions

    project = "evenspeak" if list(distributions(name="evenspeak")) else bundled()
    return shlex.join([sys.executable, "-m", "pip", "install", f"{project}[{extra}]"])
