"""Read the weights of a ParlAI checkpoint without running any code that it names.

A checkpoint is a pickle, and the pre-trained one has no published checksum. Besides weights it may
hold objects of the optimiser and its schedule, which `torch.load(weights_only=True)` refuses.
"""

import pickle
import zipfile
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, Self

import torch

from evenspeak.errors import InputError

_TENSOR_PARTS = {
    ("collections", "OrderedDict"),
    ("torch._utils", "_rebuild_parameter"),
    ("torch._utils", "_rebuild_tensor"),
    ("torch._utils", "_rebuild_tensor_v2"),
}


class _Inert:
    """Stands in for any other class or function, and does nothing with what it is given."""

    def __new__(cls, *_: Any, **__: Any) -> Self:
        return super().__new__(cls)

    def _ignore(self, *_: Any) -> None:
        pass

    __setstate__ = __setitem__ = append = extend = _ignore


class _TensorUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return super().find_class(module, name) if (module, name) in _TENSOR_PARTS else _Inert


def _unpickle(file: IO[bytes], **options: Any) -> Any:
    return _TensorUnpickler(file, **options).load()


def _is_torchscript(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(name.endswith("/constants.pkl") for name in archive.namelist())


def read_weights(path: Path, source: Path) -> dict[str, torch.Tensor]:
    """Return the model's tensors by ParlAI's names. Errors name `source`, the user's file."""
    module = SimpleNamespace(__name__=__name__, Unpickler=_TensorUnpickler, load=_unpickle)
    try:
        # torch.load hands such a file to torch.jit, past any unpickler.
        if _is_torchscript(path):
            raise ValueError("it is a TorchScript program")
        return dict(torch.load(path, "cpu", pickle_module=module, weights_only=False)["model"])
    # A damaged pickle can raise nearly any built-in error.
    except Exception as error:
        raise InputError(
            f"{source} holds no checkpoint that ParlAI saved ({error}). Fetch the model again."
        ) from error
