"""Open whatever the user calls a model."""

import math
from pathlib import Path

from evenspeak.errors import InputError
from evenspeak.models._asking.function import ChatFunction, FunctionModel
from evenspeak.models._asking.interface import TextModel

SERVER_CONCURRENCY = 8
TIMEOUT_SECONDS = 120.0
_MOST_THREADS = 1024


def open_model(
    model: str | Path | ChatFunction,
    url: str | None = None,
    concurrency: int | None = None,
    timeout: float = TIMEOUT_SECONDS,
    *,
    version: str | None = None,
    trust_remote_code: bool = False,
) -> TextModel:
    """Return a function, the model of that name at `url`, or else a folder or a Hugging Face name.

    `concurrency` is 8 for a server, and 1 for a function, which may not be safe in threads.
    `version` is a label that the user changes when the model changes in a way that we cannot see.
    A function's replies are reused by a later run only if it has one.
    """
    if concurrency is not None and not 1 <= concurrency <= _MOST_THREADS:
        raise InputError(f"--concurrency must be from 1 to {_MOST_THREADS}, not {concurrency}.")
    if not 0 < timeout < math.inf:
        raise InputError(f"--timeout must be a number of seconds above 0, not {timeout}.")
    if callable(model):
        if url is not None:
            raise InputError("A function takes no `url`. Give the server's name for the model.")
        return FunctionModel(model, concurrency or 1, timeout, version)
    if not str(model).strip():
        raise InputError("The model's name is empty. Give a name or a folder.")
    if "://" in str(model) and url is None:
        raise InputError("Give the model's name first, and the server's address with --url.")
    if url is None:
        from evenspeak.models._asking.local.model import LocalModel

        return LocalModel(model, version, trust_remote_code)
    from evenspeak.models._asking.server import ServerModel

    return ServerModel(str(model), url, concurrency or SERVER_CONCURRENCY, timeout, version)
