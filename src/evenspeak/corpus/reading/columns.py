"""The usual names of a dialogue table's columns, and of a message's keys."""

from dataclasses import dataclass

from evenspeak.text.headers import Field, ranked


@dataclass(frozen=True)
class Columns:
    """The columns or JSON keys to read. None recognises the usual names."""

    text: str | None = None
    dialogue: str | None = None
    speaker: str | None = None
    turn: str | None = None


USUAL_COLUMNS = Columns()

# Two names of one rank make a table ambiguous. Case, spaces and punctuation do not count.
TEXT_RANKS = (
    ("text", "utterance", "content", "message"),
    ("utterance_text", "message_text", "message_content", "message_body", "turn_text", "msg"),
    ("utt", "body", "speech", "sentence", "utterances", "transcript"),
    ("value", "parts", "persona"),
    ("line", "dialogue", "dialog"),
)
_KINDS = ("conversation", "conv", "convo", "dialogue", "dialog", "dial", "chat", "thread")
_DIALOGUE = (
    *(f"{kind}_id" for kind in (*_KINDS, "session", "episode", "ticket", "call", "scene")),
    *(f"{kind}_{suffix}" for kind in _KINDS for suffix in ("no", "number", "idx", "index")),
    *_KINDS,
    *("session", "episode", "scene", "id"),
)
_SPEAKER = (
    *("speaker", "speaker_name", "from", "role", "sender", "author", "character", "speaker_id"),
    *("speaker_idx", "sender_id", "author_id", "participant", "who", "username", "user", "name"),
)
_TURN = (
    "turn",
    *(
        f"{unit}_{suffix}"
        for unit in ("turn", "utterance", "utt", "message")
        for suffix in ("idx", "index", "no", "num", "number")
    ),
    *("turn_id", "position", "order", "sequence", "seq", "timestamp", "created_at", "sent_at"),
)

# Only under these keys: a `speaker` called SYSTEM is the assistant in task-oriented corpora.
_ROLE_KEYS = ("role", "from")
NOT_SPEECH = frozenset(
    {"system", "developer", "tool", "function", "function_call", "observation", "ipython"}
    | {"tool_call", "tool_result", "tool_response", "function_response", "function_call_output"}
)
ROLE = Field("role", ranked(_ROLE_KEYS))


def _field(name: str, chosen: str | None, usual: tuple[tuple[str, ...], ...]) -> Field:
    remedy = f"Name it with --{name}-column, or with `columns.{name}` in a config."
    return Field(name, ((chosen,),) if chosen else usual, bool(chosen) or name == "text", remedy)


def dialogue_fields(columns: Columns) -> list[Field]:
    """Return what to look for in a table with a row for each turn."""
    return [
        _field("text", columns.text, TEXT_RANKS),
        _field("dialogue", columns.dialogue, ranked(_DIALOGUE)),
        _field("speaker", columns.speaker, ranked(_SPEAKER)),
        _field("turn", columns.turn, ranked(_TURN)),
    ]
