"""Check that ParlAI can be imported, before anything imports it."""

import importlib
import shlex
import sys

from evenspeak.errors import InputError

# ParlAI is archived, and its own pins cannot be met beside a current torch.
_NEEDS = (
    "iopath coloredlogs subword-nmt regex nltk pillow GitPython scikit-learn jsonlines "
    "'setuptools<81'"
)


def require_parlai() -> None:
    """Raise an error that gives the command to install ParlAI, unless it is usable."""
    try:
        importlib.import_module("parlai.agents.transformer.transformer")
    except ImportError as error:
        pip = f"{shlex.quote(sys.executable)} -m pip install"
        raise InputError(
            f"This step needs ParlAI ({error}). Install it with:\n"
            f"  {pip} {_NEEDS} && {pip} --no-deps parlai==1.7.2"
        ) from error
