"""One small corpus, written in every format."""

import csv
import gzip
import io
import json
import pickle

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from evenspeak.corpus.reading.reader import read_dialogues

CHATS = {
    "c1": ("Hello, sir; the café?", 'He said "no" – it’s late', "None", "NA"),
    "c2": ("42", "=He is the king"),
}
SWAPPED = {
    "c1": ("Hello, sir; the café?", 'She said "no" – it’s late', "None", "NA"),
    "c2": ("42", "=She is the king"),
}
HEADER = ("conv_id", "speaker", "text", "note")


def he_to_she(texts):
    return [text.replace("He ", "She ") for text in texts]


def turns_in(path, **options):
    return [dialogue.turns for dialogue in read_dialogues(path, **options)]


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows(chats):
    return [
        (name, "AB"[i % 2], text, "He stays")
        for name, turns in chats.items()
        for i, text in enumerate(turns)
    ]


def delimited(chats, header=HEADER, **options):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **options}).writerows([header, *rows(chats)])
    return out.getvalue()


def messages(turns, who="role", what="content", names=("user", "assistant")):
    return [{who: names[i % 2], what: text} for i, text in enumerate(turns)]


def chat_records(chats):
    return [{"id": n, "messages": messages(t), "note": "He stays"} for n, t in chats.items()]


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def _row_records(chats):
    return [dict(zip(HEADER, row, strict=True)) for row in rows(chats)]


def _sharegpt(chats):
    return [
        {"conversations": messages(t, "from", "value", ("human", "gpt"))} for t in chats.values()
    ]


def _parlai(chats):
    return "".join(
        f"text:{t[i]}\tlabels:{t[i + 1]}\tnote:He stays\tepisode_done:{i + 2 == len(t)}\n"
        for t in chats.values()
        for i in range(0, len(t), 2)
    )


def _chitchat(chats):
    def turn(text):
        return [{"text": piece, "sender": "x"} for piece in text.split(" ", 2)]

    return json.dumps({name: {"messages": list(map(turn, t))} for name, t in chats.items()})


TEXT_FORMATS = {
    "chats.csv": delimited,
    "chats.tsv": lambda c: delimited(c, delimiter="\t"),
    "semicolons.csv": lambda c: delimited(c, delimiter=";", lineterminator="\r\n"),
    "bars.csv": lambda c: delimited(c, delimiter="|", lineterminator="\r"),
    "all-quoted.csv": lambda c: delimited(c, quoting=csv.QUOTE_ALL),
    "titled.csv": lambda c: "Chat export, May\n\n" + delimited(c).replace("c2", ",,,\n\nc2", 1),
    "headers.csv": lambda c: delimited(c, (" Conv ID", "SPEAKER", " Utterance ", "x")),
    "excel-unicode.txt": lambda c: delimited(c, delimiter="\t"),
    "messages.jsonl": lambda c: json_lines(chat_records(c)),
    "messages.json": lambda c: json.dumps(chat_records(c), indent=2, ensure_ascii=False),
    "lines-named.json": lambda c: json_lines(chat_records(c)).replace("\n", "\r\n\r\n"),
    "no-suffix": lambda c: json_lines(chat_records(c)),
    "wrapped.json": lambda c: json.dumps({"version": 1.0, "conversations": chat_records(c)}),
    "by-id.json": lambda c: json.dumps({name: messages(turns) for name, turns in c.items()}),
    "bare-lists.jsonl": lambda c: json_lines(map(messages, c.values())),
    "bare-lists.json": lambda c: json.dumps(list(map(messages, c.values()))),
    "strings.jsonl": lambda c: json_lines({"dialog": turns} for turns in c.values()),
    "sharegpt.json": lambda c: json.dumps(_sharegpt(c)),
    "turns.jsonl": lambda c: json_lines(
        {"id": name, "turns": messages(t, "speaker", "text", "AB")} for name, t in c.items()
    ),
    "rows.jsonl": lambda c: json_lines(_row_records(c)),
    "chitchat.json": _chitchat,
    "parlai.txt": _parlai,
    "plain.txt": lambda c: "\n\n".join("\n".join(turns) for turns in c.values()),
}


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for table in sheets:
        sheet = book.create_sheet()
        for row in table:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "f" if cell.value.startswith("=SUM") else "s"
    book.save(out := io.BytesIO())
    return out.getvalue()


def parquet(records):
    pq.write_table(pa.Table.from_pylist(records), out := io.BytesIO())
    return out.getvalue()


BINARY_FORMATS = {
    "chats.xlsx": lambda c: workbook([["Read me"]], [["Chat export"], [], HEADER, *rows(c)]),
    "rows.parquet": lambda c: parquet(_row_records(c)),
    "messages.parquet": lambda c: parquet(chat_records(c)),
    "light.pkl": lambda c: pickle.dumps([{"speech": [None, *turns]} for turns in c.values()]),
    "chats.csv.gz": lambda c: gzip.compress(delimited(c).encode()),
    "rows.parquet.gz": lambda c: gzip.compress(parquet(_row_records(c))),
}
FORMATS = TEXT_FORMATS | BINARY_FORMATS
