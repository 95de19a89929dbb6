"""Read a pickle without running any code that it names."""

import io
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

from evenspeak.errors import InputError

# Containers that older protocols build by name. Python 2 spelt the module `__builtin__`.
_CONTAINERS = {
    ("builtins", "set"): set,
    ("builtins", "frozenset"): frozenset,
    ("__builtin__", "set"): set,
    ("__builtin__", "frozenset"): frozenset,
    ("collections", "OrderedDict"): OrderedDict,
}


class _NotPlainError(pickle.UnpicklingError):
    pass


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _CONTAINERS:
            raise _NotPlainError(f"{module}.{name}")
        return _CONTAINERS[module, name]


def load_plain(data: bytes, path: Path) -> Any:
    """Return the lists, dicts, strings and numbers in `data`, which was read from `path`."""
    try:
        return _PlainUnpickler(io.BytesIO(data)).load()
    except _NotPlainError as error:
        raise InputError(
            f"{path} asks for {error}, and loading that could run code. Only a pickle with a "
            "published checksum is trusted. Use the published file, or save plain lists and dicts."
        ) from None
    # A damaged pickle can raise nearly any built-in error.
    except Exception as error:
        raise InputError(
            f"{path} is not a whole pickle ({error}). Download or save it again."
        ) from error
