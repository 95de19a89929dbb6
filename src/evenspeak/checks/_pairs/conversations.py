"""Read a user's prompts, from a file of any format, as the messages to send."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from evenspeak.corpus.reading._layouts.cells import from_cell, holds_messages
from evenspeak.corpus.reading.columns import (
    PROMPTS,
    REPLIES,
    SYSTEM_KEYS,
    USUAL_COLUMNS,
)
from evenspeak.corpus.reading.formats import choose_format, passages_of
from evenspeak.corpus.reading.passages import Passage
from evenspeak.corpus.reading.reader import _best_path, _in_order, _tidy, _Turn
from evenspeak.corpus.reading.shapes import ShapeReader
from evenspeak.errors import InputError
from evenspeak.io._cells import cell_text, unescape_commas
from evenspeak.io.headers import Field, plain_name, ranked
from evenspeak.io.opening import InputFile, open_input
from evenspeak.io.records import _typed_records

Conversation = tuple[dict[str, str], ...]

_PROMPT_NAMES = (*PROMPTS, "prompts", "prompt_text", "user_prompt", "questions")
_FIELDS = [
    Field("prompt", ranked(_PROMPT_NAMES), required=True),
    Field("system", ranked(SYSTEM_KEYS)),
    Field("input", ranked(("input",))),
    # With one of these, the prompt is only a part of a record that the corpus reader knows.
    Field("more", ranked((*REPLIES, "chosen", "utterance", "messages", "history", "chat_history"))),
]
_ROLES = {
    **dict.fromkeys(("user", "human", "prompter", "customer", "client", "usr"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "bot", "model", "ai", "agent"), "assistant"),
}
_SYSTEM = "\0system"
# The corpus reader's remedies name flags that `check` does not have.
_FOREIGN_REMEDY = re.compile(r"(?<=\. )[^.]*--text-column.*", re.DOTALL)
_FOREIGN_FLAG = re.compile(r"use --\w+-column")
_REMEDY = "Put each prompt on a line, in a column called `prompt`, or under `messages`."


def _turns(passage: Passage) -> list[_Turn]:
    said = list(zip(passage.turns, passage.speakers or [None] * len(passage.turns), strict=True))
    if passage.threads:
        said = [said[at] for at in passage.threads[0]]
    system = [(passage.texts[at], _SYSTEM) for at in passage.system]
    return [
        _Turn(text, speaker, passage.position, not at, passage.link)
        for at, (text, speaker) in enumerate([*system, *said])
    ]


def _dialogues(passages: Iterable[Passage], in_rows: bool) -> Iterator[list[_Turn]]:
    waiting: dict[Hashable, list[_Turn]] = {}
    for passage in passages:
        if not (turns := _turns(passage)):
            continue
        # Rows that name no dialogue and no speaker are a list of prompts.
        is_loose = in_rows and passage.dialogue_id is None and not any(t.speaker for t in turns)
        if len(passage.threads) > 1:
            yield from (_turns(passage._replace(threads=[thread])) for thread in passage.threads)
        elif passage.part_of is None or is_loose:
            yield turns
        else:
            waiting.setdefault(passage.part_of, []).extend(turns)
    for turns in waiting.values():
        yield _best_path(turns) if turns[0].link else _in_order(turns) or turns


def _messages(turns: Sequence[_Turn]) -> Conversation:
    """Give each turn a role, and end at the user's last: the model is to write the reply."""
    system = dict.fromkeys(_tidy(turn.text) for turn in turns if turn.speaker == _SYSTEM)
    said = [turn for turn in turns if turn.speaker != _SYSTEM and turn.text.strip()]
    speakers = [(turn.speaker or "").lower() for turn in said]
    asker = next((name for name in speakers if _ROLES.get(name) == "user"), None) or next(
        (name for name in speakers if name not in _ROLES), None
    )
    messages: list[dict[str, str]] = []
    for turn, speaker in zip(said, speakers, strict=True):
        previous = messages[-1]["role"] if messages else "assistant"
        asks = speaker == asker if speaker else previous == "assistant"
        role = _ROLES.get(speaker, "user" if asks else "assistant")
        # Many chat templates refuse two turns in a row from one side.
        if messages and role == previous:
            messages[-1]["content"] += "\n\n" + _tidy(turn.text)
        else:
            messages.append({"role": role, "content": _tidy(turn.text)})
    if messages and messages[-1]["role"] == "assistant":
        messages.pop()
    opening = [{"role": "system", "content": "\n\n".join(system)}] if any(system) else []
    return (*opening, *messages) if messages else ()


def _has_bare_prompts(file: InputFile) -> bool:
    try:
        first = next(_typed_records(file, _FIELDS), None)
    except InputError:
        return False
    finally:
        file.notes.clear()
    if first is None or "more" in first:
        return first is None
    # OpenAssistant keeps a whole tree under `prompt`.
    return not (isinstance(first["prompt"], dict) and "replies" in first["prompt"])


def _bare_prompts(file: InputFile) -> Iterator[list[_Turn]]:
    reader = ShapeReader(file, USUAL_COLUMNS)
    for number, row in enumerate(_typed_records(file, _FIELDS), 1):
        prompt: Any = row["prompt"]
        if isinstance(prompt, str) and holds_messages(prompt):
            try:
                prompt = from_cell(prompt)
            except ValueError:
                raise file.error(
                    f"row {number}", "its messages cannot be parsed. Save them as JSON."
                ) from None
        if isinstance(prompt, list | dict):
            messages = prompt if isinstance(prompt, list) else [prompt]
            turns = _turns(reader.passage({"messages": messages}, f"row {number}", str))
        else:
            parts = (unescape_commas(cell_text(part)) for part in (prompt, row.get("input")))
            turns = [_Turn("\n".join(parts), "user", "", True)]
        yield [_Turn(cell_text(row.get("system")), _SYSTEM, "", True), *turns]


def _lines(file: InputFile) -> Iterator[list[_Turn]]:
    for number, line in enumerate(filter(str.strip, file.lines())):
        if number or plain_name(line) not in map(plain_name, _PROMPT_NAMES):
            yield [_Turn(line, "user", "", True)]


def read_conversations(path: str | Path) -> Iterator[Conversation]:
    """Yield each prompt's messages. A record with no turn from the user gives none."""
    with open_input(path) as file:
        try:
            format = choose_format(file, "auto", USUAL_COLUMNS)
            in_rows = format in ("csv", "json", "xlsx", "parquet")
            if format == "text":
                found = _lines(file)
            elif in_rows and _has_bare_prompts(file):
                found = _bare_prompts(file)
            else:
                found = _dialogues(passages_of(file, format, USUAL_COLUMNS), in_rows)
            yield from map(_messages, found)
        except InputError as error:
            raise InputError(_FOREIGN_REMEDY.sub(_REMEDY, str(error))) from None
        # These speak of counting and swapping a corpus.
        for note in [n for n in file.notes if n.startswith(("did not count", "read each row"))]:
            del file.notes[note]
        file.notes = {_FOREIGN_FLAG.sub("rename the column", n): at for n, at in file.notes.items()}
