"""Where the files that ship with evenspeak are: the Snakefile, configs and word lists."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def bundled(relative: str = "") -> Path:
    """Return a path of the project's layout, in an installed wheel or in a checkout."""
    in_wheel = _PACKAGE / "_bundle"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent.parent) / relative
