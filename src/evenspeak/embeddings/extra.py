"""Check that the optional extra is installed."""

from importlib.util import find_spec

from evenspeak.bundle import _install_extra
from evenspeak.errors import InputError

_PACKAGES = {"gensim": "gensim", "sklearn": "scikit-learn"}


def require_extra() -> None:
    """Raise a plain error now, rather than an ImportError after minutes of work."""
    if absent := [package for module, package in _PACKAGES.items() if find_spec(module) is None]:
        raise InputError(
            f"Work on embeddings needs {' and '.join(absent)}. "
            f"Install the extra: {_install_extra('embeddings')}"
        )
