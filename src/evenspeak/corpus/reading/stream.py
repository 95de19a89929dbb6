"""Stream a file's speech in the order in which it is written, in constant memory."""

from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from tqdm import tqdm

from evenspeak.corpus.reading._layouts.messages import NOT_SPEECH_NOTE
from evenspeak.corpus.reading.columns import USUAL_COLUMNS, Columns
from evenspeak.corpus.reading.formats import choose_format, no_speech, passages_of
from evenspeak.corpus.reading.passages import Passage
from evenspeak.io.opening import open_input

_CHAT_NOTE = "kept system messages as context, and left out any tool messages"


def progress_bar() -> "tqdm[NoReturn]":
    """Return a count of utterances that shows only on a terminal, and only for a long file."""
    return tqdm(unit=" utterances", unit_scale=True, delay=2, leave=False, disable=None)


def read_passages(
    path: str | Path, format: str = "auto", columns: Columns = USUAL_COLUMNS
) -> Iterator[Passage]:
    """Yield each passage that holds speech. A file with none is an error."""
    return _passages(path, format, columns, prompts=False)


def _passages(path: str | Path, format: str, columns: Columns, prompts: bool) -> Iterator[Passage]:
    """With `prompts`, also yield the passages that hold only a system prompt."""
    with open_input(path) as file:
        found = False
        for passage in passages_of(file, choose_format(file, format, columns), columns):
            found |= bool(passage.turns)
            if passage.turns or (prompts and passage.system):
                yield passage
        if not found:
            raise no_speech(file)
        if prompts and NOT_SPEECH_NOTE in file.notes:
            file.notes[_CHAT_NOTE] = file.notes.pop(NOT_SPEECH_NOTE)
