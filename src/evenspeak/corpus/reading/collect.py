"""Gather a study's files into one table of dialogues."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from evenspeak.corpus._study.chats import read_chats
from evenspeak.corpus.dialogues import Dialogue, save_dialogues
from evenspeak.corpus.reading.columns import USUAL_COLUMNS, Columns
from evenspeak.corpus.reading.reader import read_dialogues, with_unique_ids
from evenspeak.errors import InputError
from evenspeak.text.words import WORD

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExpectedSize:
    dialogues: int | None = None
    utterances: int | None = None
    tolerance: float = 0
    examples: int | None = None
    train_examples: int | None = None


@dataclass(frozen=True)
class ReadingSettings:
    format: str = "auto"
    columns: Columns = USUAL_COLUMNS
    expect: ExpectedSize = field(default_factory=ExpectedSize)
    max_dialogues: int | None = None
    max_turn_words: int | None = None
    chat: bool = False
    assistant: str | Sequence[str] | None = None


def cut_turn(turn: str, max_words: int | None) -> str:
    """Return `turn` up to the end of its `max_words`th word, or whole if no word follows that."""
    if max_words is None or len(turn) <= 2 * max_words:
        return turn
    last_and_next = list(islice(WORD.finditer(turn), max_words - 1, max_words + 1))
    return turn[: last_and_next[0].end()] if len(last_and_next) == 2 else turn


def _check_size(names: str, size: Counter[str], settings: ReadingSettings) -> None:
    if size["utterances"] == size["dialogues"]:
        raise InputError(
            f"{names}: no dialogue has a second turn, so there is no reply to learn from. In a "
            "table, set `columns.dialogue` to the column that a dialogue's rows share."
        )
    log.info(
        "Read %s dialogues and %s utterances from %s.",
        *(f"{size[unit]:,}" for unit in ("dialogues", "utterances")),
        names,
    )
    if size["cut"]:
        log.info("Cut %s turns to %s words.", f"{size['cut']:,}", settings.max_turn_words)
    if size["dialogues"] == settings.max_dialogues:
        return  # The expected size is that of the whole corpus.
    expect = settings.expect
    for unit, expected in (("dialogues", expect.dialogues), ("utterances", expect.utterances)):
        if expected and abs(size[unit] - expected) > expect.tolerance * expected:
            log.warning(
                "%s has %s %s, but the config expects %s. Check that it is the right file.",
                *(names, f"{size[unit]:,}", unit, f"{expected:,}"),
            )


def _read(file: Path, settings: ReadingSettings) -> Iterator[Dialogue]:
    if settings.chat:
        return read_chats(file, settings.format, settings.columns, settings.assistant)
    return read_dialogues(file, settings.format, settings.columns)


def _collect(files: Sequence[Path], settings: ReadingSettings, prefix: str) -> Iterator[Dialogue]:
    read = chain.from_iterable(_read(file, settings) for file in files)
    size: Counter[str] = Counter()
    for dialogue in islice(with_unique_ids(read), settings.max_dialogues):
        turns = tuple(cut_turn(turn, settings.max_turn_words) for turn in dialogue.turns)
        cut = sum(new != old for new, old in zip(turns, dialogue.turns, strict=True))
        size.update(dialogues=1, utterances=len(turns), cut=cut)
        yield replace(dialogue, id=prefix + dialogue.id, turns=turns)
    _check_size(", ".join(map(str, files)), size, settings)


def collect_dialogues(
    files: Sequence[Path], table: Path, settings: ReadingSettings, prefix: str = ""
) -> None:
    """Write the dialogues of `files` to `table`, each with `prefix` and a unique id."""
    save_dialogues(table, _collect(files, settings, prefix))
