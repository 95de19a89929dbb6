"""What to tell a user of the light install who asks for more than it has."""

import shlex
import sys
from importlib.util import find_spec

from evenspeak.errors import InputError


def not_installed(package: str, work: str = "This command") -> str:
    return (
        f"{work} needs {package}, which is not installed; the light install leaves it out. For "
        f"the full one, run this in your clone of evenspeak: {shlex.quote(sys.executable)} -m pip "
        "install ."
    )


def require(package: str, work: str, otherwise: str = "") -> None:
    """Raise if `package` is missing. `otherwise` says how to do without it."""
    if find_spec(package) is None:
        raise InputError(f"{not_installed(package, work)}\n{otherwise}".strip())
