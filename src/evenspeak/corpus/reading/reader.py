"""Read whole dialogues from a file of any format."""

import hashlib
import logging
import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from evenspeak.corpus.dialogues import Dialogue
from evenspeak.corpus.reading._layouts.trees import rank_order
from evenspeak.corpus.reading.columns import USUAL_COLUMNS, Columns
from evenspeak.corpus.reading.stream import _passages
from evenspeak.io._cells import storable

log = logging.getLogger(__name__)


class _Turn(NamedTuple):
    text: str
    speaker: str | None
    position: str
    # The second turn of a row has the position of the first.
    opens_row: bool
    link: tuple[str, str, str] | None = None


def _tidy(text: str) -> str:
    """Normalise Unicode, spaces and line endings, so that a model sees the same text."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", storable(text)).replace("\xa0", " ")
    return text.strip().replace("\r\n", "\n").replace("\r", "\n")


def _dialogue(name: str | None, turns: Sequence[_Turn], prompts: Iterable[str] | None) -> Dialogue:
    """`prompts` are a chat's system messages, and None for any other dialogue."""
    texts = tuple(_tidy(turn.text) for turn in turns)
    speakers = tuple(turn.speaker and storable(turn.speaker) for turn in turns)
    # An id decides the split. One made from the content survives the adding of other dialogues.
    name = name or hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
    system = None
    if prompts is not None:
        system = "\n\n".join(dict.fromkeys(map(_tidy, prompts)))
        # In rows of a prompt and a reply, each opens with the user, though the last had no reply.
        if 1 < sum(turn.opens_row for turn in turns) < len(turns):
            asks = ("user" if turn.opens_row else None for turn in turns)
            speakers = tuple(named or role for named, role in zip(speakers, asks, strict=True))
    return Dialogue(storable(name), texts, speakers if any(speakers) else (), system)


def _number(position: str) -> float:
    if not math.isfinite(number := float(position.replace(",", "."))):
        raise ValueError(position)
    return number


def _time(position: str) -> float:
    moment = datetime.fromisoformat(position)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _in_order(turns: list[_Turn]) -> list[_Turn] | None:
    """Return the turns by number or time, or None if they cannot be sorted safely."""
    rows = sum(turn.opens_row for turn in turns)
    if rows == 1 or not any(turn.position for turn in turns):
        return turns
    parse: Callable[[str], float]
    for parse in (_number, _time):
        try:
            keys = [parse(turn.position) for turn in turns]
        except ValueError:
            continue
        # Numbers that start again mean two dialogues under one id. Sorting would shuffle them.
        if parse is _number and len(set(keys)) < rows and max(keys) < 10**9:
            return turns if keys == sorted(keys) else None
        return [turns[index] for index in sorted(range(len(turns)), key=keys.__getitem__)]
    return None


def _best_path(turns: Sequence[_Turn]) -> list[_Turn]:
    """Return the path through a tree's best replies, from messages that name their parents."""
    links = [(turn.link, turn) for turn in turns if turn.link]
    known = {own for (own, _, _), _ in links}
    replies: defaultdict[str | None, list[tuple[float, str, _Turn]]] = defaultdict(list)
    for (own, parent, rank), turn in links:
        replies[parent if parent in known else None].append((rank_order(rank), own, turn))
    path: list[_Turn] = []
    name: str | None = None
    while name in replies:
        _, name, turn = min(replies.pop(name), key=lambda reply: reply[0])
        path.append(turn)
    return path or list(turns)


def _dialogues(
    path: str | Path, format: str, columns: Columns, chat: bool = False
) -> Iterator[Dialogue]:
    # A dialogue's rows may lie anywhere in a table, so they wait for its end.
    waiting: dict[Hashable, tuple[str | None, list[_Turn]]] = {}
    prompts: defaultdict[Hashable, list[str]] = defaultdict(list)
    aside = 0
    for passage in _passages(path, format, columns, prompts=chat):
        own = [passage.texts[at] for at in passage.system] if chat else None
        if own and passage.part_of is not None:
            prompts[passage.part_of] += own
        if not passage.turns:
            continue
        said = enumerate(zip(passage.turns, passage.speakers, strict=True))
        turns = [
            _Turn(text, speaker, passage.position, not at, passage.link)
            for at, (text, speaker) in said
        ]
        if passage.threads:
            aside += len(turns) - sum(map(len, passage.threads))
            for thread in filter(None, passage.threads):
                yield _dialogue(passage.dialogue_id, [turns[at] for at in thread], own)
        elif passage.part_of is None:
            yield _dialogue(passage.dialogue_id, turns, own)
        else:
            waiting.setdefault(passage.part_of, (passage.dialogue_id, []))[1].extend(turns)
    doubtful = []
    for key, (name, turns) in waiting.items():
        ordered = _best_path(turns) if turns[0].link else _in_order(turns)
        aside += len(turns) - len(ordered or turns)
        dialogue = _dialogue(name, ordered or turns, prompts[key] if chat else None)
        if ordered is None:
            doubtful.append(dialogue.id)
        yield dialogue
    if aside:
        log.warning("%s: left out rejected replies and side branches (%s).", path, f"{aside:,}")
    if doubtful:
        log.warning(
            "%s: kept the file's order in dialogues whose turn column repeats, or is not all "
            "numbers or ISO times (%d, the first %r).",
            *(path, len(doubtful), doubtful[0]),
        )


def with_unique_ids(dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
    """Give a dialogue whose id is taken the suffix `#2`, `#3` and so on."""
    uses: Counter[str] = Counter()
    for dialogue in dialogues:
        name = dialogue.id
        while name in uses:
            uses[dialogue.id] += 1
            name = f"{dialogue.id}#{uses[dialogue.id]}"
        uses[name] = 1
        yield replace(dialogue, id=name)


def read_dialogues(
    path: str | Path, format: str = "auto", columns: Columns = USUAL_COLUMNS
) -> Iterator[Dialogue]:
    """Yield the dialogues of a file, each with a unique id. docs/your-data.md has the formats."""
    return with_unique_ids(_dialogues(path, format, columns))
