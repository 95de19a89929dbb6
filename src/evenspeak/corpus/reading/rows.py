"""Turn the rows of a table, one for each turn, into passages."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from datetime import date, time
from functools import partial
from typing import Any

from evenspeak.corpus.reading.columns import NOT_SPEECH, ROLE, Columns, dialogue_fields
from evenspeak.corpus.reading.passages import Passage, verbatim
from evenspeak.text.decoding import InputFile
from evenspeak.text.delimited import DelimitedTable
from evenspeak.text.headers import match_columns

NOT_SPEECH_NOTE = "left out system and tool messages"
NO_TEXT_NOTE = "left out rows or messages with no text"
# EmpatheticDialogues writes this for each comma.
_COMMA = "_comma_"


def cell_text(value: object) -> str:
    """Return a typed cell as its user sees it. A missing value is empty."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def unescape_commas(text: str) -> str:
    return text.replace(_COMMA, ",") if _COMMA in text and "," not in text else text


def escape_commas_like(old: str, new: str) -> str:
    return new.replace(",", _COMMA) if _COMMA in old and "," not in old else new


class RowGrouper:
    """Says which dialogue each row of one table is part of."""

    def __init__(self, table: Hashable = None) -> None:
        self._table, self._id, self._unnamed, self._position = table, "", 0, ""

    def place(self, dialogue_id: str, position: str) -> tuple[str | None, Hashable]:
        """Return the row's `dialogue_id` and `part_of`."""
        # A spreadsheet often names a dialogue on its first row only.
        self._id = dialogue_id or self._id
        if self._id:
            return self._id, (self._table, self._id)
        # With no ids, a dialogue starts where the turns are counted afresh.
        if position in ("0", "1") and self._position > position:
            self._unnamed += 1
        self._position = position
        return None, (self._table, self._unnamed)


class RowReader:
    """Reads rows of text cells under one header."""

    def __init__(
        self, file: InputFile, header: Sequence[str], columns: Mapping[str, int], table: str = ""
    ) -> None:
        self._file, self._grouper = file, RowGrouper(table)
        self._unit = f"{table}, row" if table else "line"
        self.text_column = columns["text"]
        role = match_columns(header, [ROLE], file, table).get("role")
        self._others = [*map(columns.get, ("dialogue", "speaker", "turn")), role]

    def passage(self, number: int, cells: Sequence[str], put: Callable[[str], Any]) -> Passage:
        """Return a row's passage. `put` takes a new text cell and returns the row."""
        cell = cells[self.text_column]
        name, speaker, position, role = [
            "" if column is None else cells[column].strip() for column in self._others
        ]
        dialogue_id, part_of = self._grouper.place(name, position)
        turn = unescape_commas(cell)
        if role.lower() in NOT_SPEECH or not turn.strip():
            note = NOT_SPEECH_NOTE if turn.strip() else NO_TEXT_NOTE
            self._file.note(note, f"{self._unit} {number}")
            return verbatim(put(cell))
        return Passage(
            lambda texts: put(escape_commas_like(cell, texts[0])),
            (turn,),
            (turn,),
            (speaker or None,),
            dialogue_id,
            part_of,
            position,
        )


def delimited_passages(file: InputFile, columns: Columns) -> Iterator[Passage]:
    table = DelimitedTable(file, dialogue_fields(columns))
    reader = RowReader(file, table.header, table.columns)
    for row in table.rows():
        if row.cells:
            put = partial(table.with_cell, row, reader.text_column)
            yield reader.passage(row.line, row.cells, put)
        else:
            yield verbatim(row.raw)
