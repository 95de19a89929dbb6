"""Read LIGHT's pickle, and the positive data that Dinan et al. collected for it."""

import hashlib
import json
import pickle
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from evenspeak.corpus.dialogues import Dialogue
from evenspeak.corpus.plain_pickle import load_plain
from evenspeak.errors import InputError

# The checksums that ParlAI publishes, with the prefix of each file's ids. No id holds a file's
# name, or renaming it would change the split.
PUBLISHED_PICKLES = {
    "7c83cf49818586db9999ea67a4a6ad087afbd91c26ed629a9f00e21d0b84058f": "light",
    "489b98d08dd94eaf1ba95439d04200ccc54623ade056839f87a5c4207bc5699c": "light-unseen",
}
_MARKER = re.compile(r"^[ \t]*(_(?:task|setting|partner|self|other|object)_[a-z_]+)", re.MULTILINE)
_POSITIVE_SHAPE = "a JSON list of episodes, each a list of messages with `text` and `labels`"


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _speakers(record: dict[str, Any], turns: int) -> list[str | None]:
    names = record.get("character")
    if not (isinstance(names, list) and len(names) == turns):
        # ParlAI's builder assumes that the two agents alternate.
        agents = record.get("agents")
        two = agents if isinstance(agents, list) and len(agents) == 2 else [None, None]
        names = [a.get("name") if isinstance(a, dict) else None for a in two] * turns
    return [name if isinstance(name, str) else None for name in names[:turns]]


def _load(path: Path) -> tuple[str, list[dict[str, Any]]]:
    data = path.read_bytes()
    # Hash the same bytes that are unpickled, since the file could change between two reads.
    published = PUBLISHED_PICKLES.get(hashlib.sha256(data).hexdigest())
    records = pickle.loads(data) if published else load_plain(data, path)
    del data
    if not isinstance(records, list):
        raise InputError(
            f"{path} holds a {type(records).__name__}, not LIGHT's list of dialogues. "
            "Use light-dialog-processed-small7.pkl, or a pickle of the same form."
        )
    for number, record in enumerate(records):
        speech = record.get("speech") if isinstance(record, dict) else None
        if not isinstance(speech, list | tuple) or not all(
            isinstance(turn, str | None) for turn in speech
        ):
            raise InputError(
                f"{path}, dialogue {number + 1}: there is no `speech` list. Each dialogue must be "
                "a dict whose `speech` has a string or None for each turn."
            )
    return published or "light", records


def load_light(path: Path) -> list[dict[str, Any]]:
    """Return a LIGHT pickle's records. Only a file with a published checksum may run code."""
    return _load(path)[1]


def read_light(path: Path) -> Iterator[Dialogue]:
    """Yield the speech of each dialogue in a LIGHT pickle. Turns without speech are left out."""
    prefix, records = _load(path)
    for number, record in enumerate(records):
        speech = record["speech"]
        turns = zip(speech, _speakers(record, len(speech)), strict=True)
        if said := [(_tidy(text), speaker) for text, speaker in turns if text and text.strip()]:
            texts, speakers = zip(*said, strict=True)
            yield Dialogue(f"{prefix}:{number}", texts, speakers)


class _Turn(NamedTuple):
    text: str
    by_self: bool


class _Side(NamedTuple):
    """A dialogue as one speaker saw it."""

    turns: tuple[_Turn, ...]
    self_name: str
    partner_name: str


def _fields(text: str) -> list[tuple[str, str]]:
    unmarked, *rest = _MARKER.split(text)
    fields = [("_partner_say", unmarked), *zip(rest[::2], rest[1::2], strict=True)]
    return [(marker, _tidy(value)) for marker, value in fields if value.strip()]


def _text_and_label(message: Any, place: str) -> tuple[str, str]:
    if isinstance(message, dict) and message.keys() & {"text", "labels"}:
        text = message.get("text") or ""
        labels = message.get("labels") or message.get("eval_labels") or ""
        label = labels[0] if isinstance(labels, list) else labels
        if isinstance(text, str) and isinstance(label, str):
            return text, _tidy(label)
    raise InputError(f"{place}: this is not a ParlAI message. The file must be {_POSITIVE_SHAPE}.")


def _names_in(message: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the names under `self` and `partner`, each a pair of a name and a character."""
    for key in ("self", "partner"):
        match message.get(key):
            case [str(name), *_] | str(name) if name.strip():
                yield f"_{key}_name", _tidy(name)


def _read_side(episode: Any, place: str) -> _Side:
    if not isinstance(episode, list):
        raise InputError(f"{place}: this is not a list. The file must be {_POSITIVE_SHAPE}.")
    turns: list[_Turn] = []
    names = {"_self_name": "self", "_partner_name": "partner"}
    label = ""
    for number, message in enumerate(episode, 1):
        text, next_label = _text_and_label(message, f"{place}, message {number}")
        fields = [*_fields(text), *_names_in(message)]
        # ParlAI's builder opens each message with the label of the one before.
        if fields[:1] == [("_self_say", label)]:
            del fields[0]
        for marker, value in fields:
            if marker in ("_self_say", "_partner_say"):
                turns.append(_Turn(value, marker == "_self_say"))
            elif marker in names:
                names[marker] = value
        if label := next_label:
            turns.append(_Turn(label, by_self=True))
    return _Side(tuple(turns), names["_self_name"], names["_partner_name"])


def _other_views(turns: tuple[_Turn, ...]) -> list[tuple[_Turn, ...]]:
    """Return what the partner's episode would hold: all turns, or those up to its last label."""
    mirrored = tuple(_Turn(text, not by_self) for text, by_self in turns)
    last = max((i for i, turn in enumerate(mirrored) if turn.by_self), default=-1)
    return [mirrored[: last + 1], mirrored]


def _one_side_of_each(sides: list[_Side]) -> list[tuple[int, _Side]]:
    """Drop each episode that repeats a longer one from the other speaker's point of view."""
    unpaired = defaultdict(list)
    for number, side in enumerate(sides):
        unpaired[side.turns].append(number)
    kept = []
    for number, side in sorted(enumerate(sides), key=lambda item: -len(item[1].turns)):
        if side.turns and number in unpaired[side.turns]:
            unpaired[side.turns].remove(number)
            other = next((unpaired[v] for v in _other_views(side.turns) if v and unpaired[v]), None)
            kept.append((min(number, other.pop(0)) if other else number, side))
    return sorted(kept)


def read_light_positive(path: Path) -> Iterator[Dialogue]:
    """Yield the dialogues of new_data_dialogue_only.json, each once.

    The file may hold a dialogue once for each speaker, and repeat each label in the next message.
    """
    try:
        episodes = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not JSON ({error}). It must be {_POSITIVE_SHAPE}.") from error
    if not isinstance(episodes, list):
        raise InputError(f"{path} does not hold a list. It must be {_POSITIVE_SHAPE}.")
    sides = [_read_side(e, f"{path}, episode {n}") for n, e in enumerate(episodes, 1)]
    for number, side in _one_side_of_each(sides):
        yield Dialogue(
            f"light-positive:{number}",
            tuple(turn.text for turn in side.turns),
            tuple(side.self_name if turn.by_self else side.partner_name for turn in side.turns),
        )
