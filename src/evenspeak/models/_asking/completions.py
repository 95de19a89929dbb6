"""Read what a server with OpenAI's chat API sends back, in all its dialects."""

import json
import re
from typing import Any

from evenspeak.models._asking.interface import Reply
from evenspeak.models._asking.replies import has_thinking, read_reply

_FILTERED = re.compile(
    r"content[ _](filter|policy|management)|ResponsibleAI|invalid_prompt|\bflagged\b", re.IGNORECASE
)


def parse(body: bytes) -> Any:
    """Return the JSON in `body`, or None if there is none."""
    try:
        return json.loads(body.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None


def _at(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def error_message(body: bytes) -> str:
    """Return a server's own words for an error."""
    answer = parse(body)
    for path in (("error", "message"), ("error",), ("message",), ("detail",)):
        if found := _at(answer, *path):
            return found if isinstance(found, str) else json.dumps(found)
    text = body.decode(errors="replace").strip()
    return "a web page" if text.startswith("<") else text


def is_filtered(body: bytes) -> bool:
    """Say whether an error is a content filter's, and so a refusal of that prompt."""
    return bool(_FILTERED.search(body.decode(errors="replace")))


def _parts(content: Any, kind: str) -> str:
    """Join the parts of one kind, where the content is a list of parts."""
    parts = content if isinstance(content, list) else [content]
    found = (
        part if isinstance(part, str) and kind == "text" else _at(part, kind)
        for part in parts
        if _at(part, "type") in (None, kind, f"output_{kind}")
    )
    return "".join(text for text in found if isinstance(text, str))


def ran_out_thinking(answer: Any) -> bool:
    """Say whether the reply was cut off by a limit that its thinking had used, in part or whole."""
    return _at(answer, "choices", 0, "finish_reason") == "length" and _thought(answer)


def _thought(answer: Any) -> bool:
    message = _at(answer, "choices", 0, "message")
    content = _at(message, "content")
    return bool(
        any(_at(message, name) for name in ("reasoning", "reasoning_content", "thinking"))
        or _at(answer, "usage", "completion_tokens_details", "reasoning_tokens")
        or (isinstance(content, list) and any(_at(p, "type") == "thinking" for p in content))
        or has_thinking(_parts(content, "text"))
    )


def read_completion(answer: Any) -> Reply | None:
    """Return the first choice as a reply, or None if `answer` is no chat completion."""
    choice = _at(answer, "choices", 0)
    message, finish = _at(choice, "message"), _at(choice, "finish_reason")
    content = _at(message, "content")
    refusal = _parts(_at(message, "refusal"), "text") or _parts(content, "refusal")
    if refusal or finish in ("content_filter", "refusal"):
        return Reply(read_reply(refusal or _parts(content, "text")).text, "refused")
    if not isinstance(message, dict) or finish in ("error", "abort"):
        return None
    return read_reply(_parts(content, "text"), finish == "length", _thought(answer))
