"""Measure and steer gender skew in generated dialogue. docs/commands.md describes this API."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evenspeak.api import audit, balance, check, run, score, swap, swap_file
    from evenspeak.checks._result import Check
    from evenspeak.corpus._balancing.outcome import Balance
    from evenspeak.corpus.reading.columns import Columns
    from evenspeak.corpus.reading.reader import read_dialogues
    from evenspeak.errors import InputError
    from evenspeak.evaluation.audit import Audit
    from evenspeak.models._asking.mirroring.function import mirror
    from evenspeak.models.chat import Chat
    from evenspeak.models.decoding.logits_processor import BinLogitsProcessor

__all__ = [
    "Audit",
    "Balance",
    "BinLogitsProcessor",
    "Chat",
    "Check",
    "Columns",
    "InputError",
    "audit",
    "balance",
    "check",
    "mirror",
    "read_dialogues",
    "run",
    "score",
    "swap",
    "swap_file",
]


class _OldPaths:
    """Lets the table of moves answer for the modules of earlier releases."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name.startswith("evenspeak.") and not name.startswith("evenspeak._compat"):
            return import_module("evenspeak._compat.finder").find_spec(name, path)
        return None


sys.meta_path.insert(0, _OldPaths())

# Every job and command imports this package, so each name loads only when it is first used.
_MODULES = {
    **dict.fromkeys(("audit", "balance", "run", "score", "swap", "swap_file"), "evenspeak.api"),
    "Audit": "evenspeak.evaluation.audit",
    "Balance": "evenspeak.corpus._balancing.outcome",
    "BinLogitsProcessor": "evenspeak.models.decoding.logits_processor",
    "Chat": "evenspeak.models.chat",
    "check": "evenspeak.api",
    "Check": "evenspeak.checks._result",
    "Columns": "evenspeak.corpus.reading.columns",
    "InputError": "evenspeak.errors",
    "mirror": "evenspeak.models._asking.mirroring.function",
    "read_dialogues": "evenspeak.corpus.reading.reader",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'evenspeak' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
