"""Messages to a prompt, through a model's own chat template."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from jinja2 import TemplateError

from evenspeak.models.hub.prompts import HubCodec

Messages = Sequence[Mapping[str, str]]


def _alternating(messages: Messages) -> list[dict[str, str]]:
    """Return turns that any template takes: the user's first, and no role twice in a row."""
    roles = ["assistant" if m["role"] == "assistant" else "user" for m in messages]
    roles[0] = "user"
    runs = groupby(zip(roles, messages, strict=True), key=lambda pair: pair[0])
    return [
        {"role": role, "content": "\n\n".join(message["content"] for _, message in run)}
        for role, run in runs
    ]


def _render(tokenizer: Any, messages: Messages) -> str:
    return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))


def chat_prompt(codec: HubCodec, messages: Messages) -> str:
    """Return the prompt. If the template has no system role, that text opens the user's turn."""
    plain = [{"role": m["role"], "content": codec.as_text(m["content"])} for m in messages]
    try:
        prompt = _render(codec.tokenizer, plain)
        # Some templates raise an error at a system prompt, and some leave it out in silence.
        if all(m["content"].strip() in prompt for m in plain if m["role"] == "system"):
            return prompt
    except TemplateError:
        pass
    return _render(codec.tokenizer, _alternating(plain))
