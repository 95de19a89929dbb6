"""Read biographies, and match them across languages by document id."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from evenspeak.bundle import _install_extra
from evenspeak.errors import InputError
from evenspeak.io.opening import InputFile, open_input, without_compression
from evenspeak.io.records import read_records
from evenspeak.text.genders import gender_named
from evenspeak.translation.mining.markup import is_markup, read_markup
from evenspeak.translation.parallel import tidy

log = logging.getLogger(__name__)

_LANGUAGE = r"[A-Za-z]{2,3}(?:[-_][A-Za-z]{2,4})?"
_CLOSERS = "\"'”’»」』）)\\]"
_SENTENCE_END = re.compile(rf"[.!?…。！？।؟][{_CLOSERS}]*(?:\[\d+\])*$")
# Scripts with no capitals or spaces end a sentence with a mark of their own.
_OWN_MARK = re.compile(rf"[。！？।؟]+[{_CLOSERS}]*")
_LONGEST_HEADING = 50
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
            f"Running text needs sentence-splitter: {_install_extra('translation')}"
        ) from error
    try:
        return SentenceSplitter(language[:2])
    except SentenceSplitterException:
        log.warning("There are no rules for sentences in '%s', so English ones serve.", language)
        return SentenceSplitter("en")


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text))


def is_heading(text: str) -> bool:
    """Say whether a line is short and has no final stop, like "Early life"."""
    return len(text) <= _LONGEST_HEADING and not ends_sentence(text)


def _paragraphs(text: str) -> list[str]:
    """Return the lines, joining those that line wrapping has broken in mid-sentence."""
    lines = list(map(tidy, text.splitlines()))
    if not any(map(ends_sentence, lines)):
        return lines
    joined = lines[:1]
    for above, line in pairwise(lines):
        goes_on = line[:1].islower() or len(above) > _LONGEST_HEADING
        if above and line and goes_on and not ends_sentence(above):
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined


def _sentences(texts: Sequence[str], language: str, aligned: bool) -> dict[str, str]:
    """Number the sentences of a document's rows, or of its one text."""
    parts = list(texts) if len(texts) > 1 else list(filter(str.strip, texts[0].splitlines()))
    # Where a translation has two sentences for one, cutting rows would shift all that follow.
    if not aligned or len(parts) == 1:
        paragraphs = (p for text in dict.fromkeys(texts) for p in _paragraphs(text))
        lines = (line for p in paragraphs for line in _OWN_MARK.sub("\\g<0>\n", p).splitlines())
        parts = [part for line in lines if line.strip() for part in _splitter(language).split(line)]
    return {str(number): tidy(part) for number, part in enumerate(parts, 1)}


def _language(path: Path, given: str | None, stated: str | None) -> str:
    # GeBioCorpus's he.1000.doc.en is English, not Hebrew: the last code counts.
    parts = reversed(without_compression(path.name).split("."))
    in_name = next((part for part in parts if re.fullmatch("[a-z]{2}", part)), None)
    if not (language := given or (stated or "").strip().lower() or in_name):
        raise InputError(f"The language of {path} is not stated. Name it, as in en={path}.")
    # The code goes into a file's name.
    if not re.fullmatch(r"[^\W\d][\w-]*", language):
        raise InputError(f"{path}: {language[:40]!r} is not a language code. Write one like en.")
    return language


def _check_one_language(path: Path, given: str | None, stated: Iterable[str]) -> None:
    found = sorted({language.strip().lower() for language in stated} - {""})
    if given and len(found) > 1:
        raise InputError(
            f"{path} holds several languages ({', '.join(found)}), and all would be read as "
            f"{given}. Leave out `{given}=`."
        )


def _from_folder(folder: Path, language: str, aligned: bool) -> Iterator[Biography]:
    paths = sorted(folder.glob("[!.]*"))
    if others := [path.name for path in paths if path.suffix.lower() != ".txt"]:
        log.warning(
            "%s: left out what is not a .txt file (%d, such as %s).", folder, len(others), others[0]
        )
    for path in paths:
        if path.suffix.lower() == ".txt":
            with open_input(path) as file:
                text = "".join(file.chunks())
            yield Biography(path.stem, language, _sentences([text], language, aligned))


def _from_table(path: Path, given: str | None, aligned: bool) -> Iterator[Biography]:
    """Read a row for each biography, or for each of its sentences or paragraphs."""
    documents: dict[tuple[str, str], list[dict[str, str]]] = {}
    for number, row in enumerate(read_records(path, _REQUIRED, _OPTIONAL), 1):
        if not (name := tidy(row["id"])):
            raise InputError(f"{path}, row {number}: the document id is empty. Fill it in.")
        documents.setdefault((name, _language(path, given, row.get("language"))), []).append(row)
    stated = (row.get("language", "") for rows in documents.values() for row in rows)
    _check_one_language(path, given, stated)
    for (name, language), rows in documents.items():
        genders, topics = (
            list(filter(None, (row.get(key, "").strip() for row in rows)))
            for key in ("gender", "topic")
        )
        # Rows that disagree are about different people of one name, so the gender is unknown.
        gender = " and ".join({gender_named(g) or g: g for g in genders}.values())
        sentences = _sentences([row["text"] for row in rows], language, aligned)
        yield Biography(name, language, sentences, gender, next(iter(topics), ""))


def _from_markup(
    file: InputFile, path: Path, given: str | None, aligned: bool
) -> Iterator[Biography]:
    documents = list(read_markup(file))
    _check_one_language(path, given, (d.attributes.get("language", "") for d in documents))
    for line, facts, segments, text in documents:
        # Wikipedia's numeric ids differ between languages.
        name = facts.get("docid") or facts.get("title") or facts.get("id")
        if not name:
            raise file.error(f"line {line}", 'this <doc> has no docid="...". Add one.')
        language = _language(path, given, facts.get("language"))
        sentences = segments or _sentences([text], language, aligned)
        yield Biography(name, language, sentences, facts.get("gender", ""), facts.get("topic", ""))


def _from_file(path: Path, given: str | None, aligned: bool) -> list[Biography]:
    with open_input(path) as file:
        if is_markup(file):
            return list(_from_markup(file, path, given, aligned))
    return list(_from_table(path, given, aligned))


def parse_source(source: str) -> tuple[str | None, Path]:
    """Return the language, if any, and the path of `LANGUAGE=PATH` or `PATH`."""
    named = None if Path(source).exists() else re.fullmatch(rf"({_LANGUAGE})=(.+)", source)
    if not named:
        return None, Path(source)
    return named[1].lower() if named[1][0].isupper() else named[1], Path(named[2]).expanduser()


def read_biographies(source: str, aligned: bool = False) -> list[Biography]:
    """Read `PATH` or `LANGUAGE=PATH`: markup, a table, or a folder of text files.

    If they are `aligned` already, a document of several rows or lines has a segment for each.
    """
    given, path = parse_source(source)
    if path.is_dir():
        found = list(_from_folder(path, _language(path, given, None), aligned))
    else:
        found = _from_file(path, given, aligned)
    if not any(any(biography.sentences.values()) for biography in found):
        needs = "a .txt file" if path.is_dir() else "some text"
        raise InputError(f"{path} holds no biography. It needs {needs} for each person.")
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
        key = tidy(biography.id.replace("_", " "))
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
