"""From what a model wrote to the reply that a user would have read."""

import re

from evenspeak.models._asking.interface import Reply

# Tokens on top of `max_tokens`, for a model that thinks before it answers.
THINKING_TOKENS = 4096

_TAG = r"(?:think|thinking|thought|reasoning)"
_OPENING = rf"<{_TAG}>|\[THINK\]|<\|channel\|>analysis"
_CLOSING = rf"</{_TAG}>|\[/THINK\]|<\|channel\|>final<\|message\|>"
_MARK = re.compile(rf"({_OPENING})|{_CLOSING}", re.IGNORECASE)


def has_thinking(text: str) -> bool:
    return bool(_MARK.search(text))


def opens_thinking(prompt: str) -> bool:
    """Say whether a chat template ends by starting the model's thinking for it."""
    return bool(re.search(rf"(?:{_OPENING})\s*$", prompt[-100:], re.IGNORECASE))


def without_thinking(text: str) -> str:
    """Drop each block of thinking. One may lack its end, or its start, which was in the prompt."""
    kept: list[str] = []
    position, thinking = 0, False
    for number, mark in enumerate(_MARK.finditer(text)):
        opens = mark[1] is not None
        if not thinking and (opens or number):
            kept.append(text[position : mark.start()])
        position, thinking = mark.end(), opens
    return "".join(kept if thinking else [*kept, text[position:]])


def read_reply(written: str, cut_off: bool = False, thought: bool = False) -> Reply:
    """Return the reply in `written`. `thought` says that thinking came by another way."""
    # Half a surrogate pair, as where a server cut an emoji in two, cannot be written to a file.
    text = without_thinking(written).encode(errors="replace").decode().strip()
    if text:
        return Reply(text, "cut_off" if cut_off else "ok")
    if thought or has_thinking(written):
        return Reply("", "empty", "The model thought, and gave no answer.")
    return Reply("", "empty", "The model gave no text.")
