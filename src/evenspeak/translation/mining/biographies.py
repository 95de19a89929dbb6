"""Read biographies, and match them across languages by document id."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from evenspeak.corpus.reading.records import read_records
from evenspeak.errors import InputError
from evenspeak.text.decoding import open_input
from evenspeak.translation.mining.markup import is_markup, read_markup

log = logging.getLogger(__name__)

_LANGUAGE = r"[a-z]{2,3}(?:[-_][A-Za-z]{2,4})?"
_REQUIRED = {
    "id": ("doc_id", "document_id", "document", "title", "name", "id"),
    "text": ("text", "biography", "sentence", "content"),
}
_OPTIONAL = {"language": ("language", "lang"), "gender": ("gender", "sex"), "topic": ("topic",)}


@dataclass(frozen=True)
class Biography:
    """One person in one language. `gender` and `topic` are as the source states them, or empty."""

    id: str
    language: str
    sentences: dict[str, str]
    gender: str = ""
    topic: str = ""


@cache
def _splitter(language: str) -> Any:
    try:
        from sentence_splitter import SentenceSplitter, SentenceSplitterException
    except ImportError as error:
        raise InputError(
            "Running text needs sentence-splitter: pip install 'evenspeak[translation]'."
        ) from error
    try:
        return SentenceSplitter(language[:2])
    except SentenceSplitterException:
        log.warning("There are no rules for sentences in '%s', so English ones serve.", language)
        return SentenceSplitter("en")


def _sentences(text: str, language: str) -> dict[str, str]:
    # Scripts with no capitals or spaces end a sentence with a mark of their own.
    lines = re.sub(r"(?<=[。！？।؟])", "\n", text).splitlines()
    parts = (part for line in lines if line.strip() for part in _splitter(language).split(line))
    return {str(number): " ".join(part.split()) for number, part in enumerate(parts, 1)}


def _language(path: Path, given: str | None, stated: str | None) -> str:
    # GeBioCorpus's he.1000.doc.en is English, not Hebrew: the last code counts.
    parts = reversed(path.name.removesuffix(".gz").split("."))
    in_name = next((part for part in parts if re.fullmatch("[a-z]{2}", part)), None)
    if not (language := given or (stated or "").strip().lower() or in_name):
        raise InputError(f"The language of {path} is not stated. Name it, as in en={path}.")
    # The code goes into a file's name.
    if not re.fullmatch(r"[^\W\d][\w-]*", language):
        raise InputError(f"{path}: {language[:40]!r} is not a language code. Write one like en.")
    return language


def _from_folder(folder: Path, language: str) -> Iterator[Biography]:
    for path in sorted(folder.glob("[!.]*.txt")):
        with open_input(path) as file:
            yield Biography(path.stem, language, _sentences("".join(file.chunks()), language))


def _from_table(path: Path, given: str | None) -> Iterator[Biography]:
    """Read a row for each biography, or for each of its sentences or paragraphs."""
    documents: dict[tuple[str, str], list[dict[str, str]]] = {}
    for number, row in enumerate(read_records(path, _REQUIRED, _OPTIONAL), 1):
        if not row["id"].strip():
            raise InputError(f"{path}, row {number}: the document id is empty. Fill it in.")
        language = _language(path, given, row.get("language"))
        documents.setdefault((row["id"], language), []).append(row)
    for (name, language), rows in documents.items():
        text = "\n".join(dict.fromkeys(row["text"] for row in rows))
        gender, topic = (
            next(filter(None, (row.get(key, "").strip() for row in rows)), "")
            for key in ("gender", "topic")
        )
        yield Biography(name, language, _sentences(text, language), gender, topic)


def _from_file(path: Path, given: str | None) -> Iterator[Biography]:
    with open_input(path) as file:
        if is_markup(file):
            for line, facts, segments, text in read_markup(file):
                # Wikipedia's numeric ids differ between languages.
                name = facts.get("docid") or facts.get("title") or facts.get("id")
                if not name:
                    raise file.error(f"line {line}", 'this <doc> has no docid="...". Add one.')
                language = _language(path, given, facts.get("language"))
                sentences = segments or _sentences(text, language)
                stated = (facts.get(key, "") for key in ("gender", "topic"))
                yield Biography(name, language, sentences, *stated)
            return
    yield from _from_table(path, given)


def parse_source(source: str) -> tuple[str | None, Path]:
    """Return the language, if any, and the path of `LANGUAGE=PATH` or `PATH`."""
    named = None if Path(source).exists() else re.fullmatch(rf"({_LANGUAGE})=(.+)", source)
    return (named[1], Path(named[2]).expanduser()) if named else (None, Path(source))


def read_biographies(source: str) -> list[Biography]:
    """Read `PATH` or `LANGUAGE=PATH`: markup, a table, or a folder of text files."""
    given, path = parse_source(source)
    if path.is_dir():
        found = list(_from_folder(path, _language(path, given, None)))
    else:
        found = list(_from_file(path, given))
    if not any(any(biography.sentences.values()) for biography in found):
        raise InputError(f"{path} holds no biography. A folder needs a .txt file for each person.")
    return found


@dataclass(frozen=True)
class Matched:
    """`people` holds each person's biographies in the order of `languages`."""

    languages: list[str]
    people: list[list[Biography]]
    repeated: int
    unmatched: int


def match_biographies(biographies: Sequence[Biography]) -> Matched:
    """Keep the people who are in every language. Of a repeated document, the first counts."""
    languages = list(dict.fromkeys(biography.language for biography in biographies))
    if len(languages) < 2:
        raise InputError(f"All biographies are in '{languages[0]}'. Give a second language.")
    people: dict[str, dict[str, Biography]] = {}
    for biography in biographies:
        key = unicodedata.normalize("NFC", " ".join(biography.id.replace("_", " ").split()))
        people.setdefault(key, {}).setdefault(biography.language, biography)
    whole = [
        [own[lang] for lang in languages] for own in people.values() if len(own) == len(languages)
    ]
    if not whole:
        firsts = (next(b for b in biographies if b.language == lang) for lang in languages)
        seen = ", ".join(f"{first.language} starts with {first.id!r}" for first in firsts)
        raise InputError(
            f"No document id is in every language: {seen}. "
            "Give each person the same id in all of them."
        )
    repeated = len(biographies) - sum(map(len, people.values()))
    return Matched(languages, whole, repeated, len(people) - len(whole))
