import gzip
import json

import pytest

from evenspeak.errors import InputError
from tests.reading.samples import BINARY_FORMATS, CHATS, saved, turns_in, workbook

CHAT = '{"messages": ["a", "b"]}\n'
FAULTS = {
    "empty.jsonl": ("", "no utterance"),
    "empty.csv": ("\n", "empty"),
    "header-only.csv": ("conv_id,text\n", "no utterance"),
    "no-text.csv": ("id,kind,said\n1,message,hi\n", "line 1: .* 'said'.* --text-column"),
    "two-texts.csv": ("Text,utterance\na,b\n", "ambiguous which of 'Text', 'utterance'"),
    "stray-comma.csv": ("id,text\n1,fine\n1,well, no\n", "line 3: .* 3 cells"),
    "open-quote.csv": ('id,text\n1,"a, b"\n1,"c\n1,d\n', "line 3: a quote is not closed"),
    "cut.jsonl": (CHAT + CHAT[:15], "line 2: this is not valid JSON"),
    "cut.json": (f"[{CHAT},{CHAT}", "line 3: this is not valid JSON"),
    "stranger.jsonl": (CHAT + '{"colour": "red"}\n', "line 2: .* 'colour'"),
    "number.jsonl": (CHAT + "7\n", "line 2: 7 is not a dialogue"),
    "pairs.jsonl": ('{"messages": [["Ann", "hi"]]}', "ambiguous"),
    "columns.json": ('{"conv_id": [1, 1], "text": ["a", "b"]}', "a list for each column"),
    "pandas.json": ('{"text": {"0": "a", "1": "b"}}', "orient='records'"),
    "odd-key.jsonl": ('{"messages": [{"role": "user", "said": "a"}]}', "--text-column"),
    "mixed.txt": ("é\n".encode() + "é\n".encode("cp1252"), "line 2: .* mixes encodings"),
    "picture.txt": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + b"x" * 99, "not a text file"),
    "old.xls": (b"\xd0\xcf\x11\xe0", "Save it as xlsx"),
    "cut.txt.gz": (gzip.compress(b"hello\n" * 99)[:-9], "gzip data is damaged"),
    "cut.xlsx": (BINARY_FORMATS["chats.xlsx"](CHATS)[:-99], "not a whole xlsx"),
    "cut.parquet": (BINARY_FORMATS["rows.parquet"](CHATS)[:-9], "not a whole parquet"),
    "no-text.xlsx": (workbook([("id", "said"), (1, "hi")]), "sheet 'Sheet': .* 'said'"),
    "stray-line.txt": ("text:a\tlabels:b\nhello\n", "line 2: there is no `text:`"),
    "bottomless.json": ("[" * 100_000, "nested over the limit of 100"),
    "deep.jsonl": ('{"text": "a", "x": ' + "[" * 100 + "]" * 100 + "}", "nested over the limit"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_with_its_file_and_place(tmp_path, name):
    content, message = FAULTS[name]
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        turns_in(saved(tmp_path, name, content))


@pytest.mark.parametrize(
    ("name", "form"),
    [("a.txt", "hi\n%s"), ("a.csv", 'id,text\n1,"%s'), ("a.jsonl", CHAT + '{"messages": ["%s"]}')],
)
def test_a_record_past_the_limit_is_refused(tmp_path, name, form):
    with pytest.raises(InputError, match=r"line 2: .* 16,000,000 characters"):
        turns_in(saved(tmp_path, name, form % ("x" * 16_000_001)))


def test_a_long_cell_and_deep_nesting_within_the_limits_are_read(tmp_path):
    long = "x" * 500_000
    assert turns_in(saved(tmp_path, "a.csv", f"id,text\n1,{long}\n")) == [(long,)]
    record = {"text": "a", "x": json.loads("[" * 99 + "]" * 99), "y": [[], []]}
    assert turns_in(saved(tmp_path, "a.jsonl", json.dumps(record))) == [("a",)]


def test_a_missing_file_a_folder_and_an_unknown_format_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        turns_in(tmp_path / "none.csv")
    with pytest.raises(InputError, match="is a folder"):
        turns_in(tmp_path)
    with pytest.raises(InputError, match="'xml' is not a format"):
        turns_in(saved(tmp_path, "a.txt", "hi"), format="xml")
