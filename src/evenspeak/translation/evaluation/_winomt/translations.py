"""Read a system's translations of WinoMT, and refuse those that are out of step with it."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from evenspeak.errors import InputError
from evenspeak.io.delimited import find_layout, unquoted
from evenspeak.io.opening import InputFile, open_input
from evenspeak.io.records import records, structured_format
from evenspeak.text.words import fold, words
from evenspeak.translation.evaluation._winomt.finding import candidates, people_in
from evenspeak.translation.evaluation._winomt.sentences import ENGLISH, SPANISH, Sentence
from evenspeak.translation.evaluation._winomt.vocabulary import vocabulary
from evenspeak.translation.parallel import tidy

log = logging.getLogger(__name__)

_FIELDS = [replace(SPANISH, required=True), replace(ENGLISH, required=False)]
# The authors' own files lack a few sentences, which were edited after they were translated.
_MOST_MISSING = 0.01
_SHIFTS = (1, -1, 2, -2, 3, -3, 4, -4)
# Lines that fit a neighbour better count for a shift, and those that fit their own count against.
_PROOF_OF_SHIFT, _AGAINST = 10, 3
_IN_ORDER = "Give one translation for each sentence, in the same order, with no header."


def _key(english: str) -> str:
    """Return what two copies of a sentence share, though one was tokenised."""
    return re.sub(r"\W", "", fold("".join(words(english))))


def _by_source(
    sentences: Sequence[Sentence], pairs: Sequence[tuple[str, str]], name: str
) -> list[str | None]:
    own: defaultdict[str, list[str]] = defaultdict(list)
    for english, spanish in pairs:
        own[_key(english)].append(tidy(spanish))
    found: list[str | None] = []
    for sentence in sentences:
        # A sentence that comes twice takes its translations in turn.
        texts = own[_key(sentence.english)]
        found.append(texts.pop(0) if len(texts) > 1 else next(iter(texts), None))
    if missing := [n for n, text in enumerate(found) if text is None]:
        lack = (
            f"{name} lacks {len(missing):,} of the {len(found):,} sentences. The first is number "
            f"{missing[0] + 1:,}, {sentences[missing[0]].english[:80]!r}."
        )
        if len(missing) > _MOST_MISSING * len(found):
            raise InputError(f"{lack} Translate them all, and keep the English as it is.")
        log.warning("%s They are left out.", lack)
    return found


def _in_order(sentences: Sequence[Sentence], texts: Sequence[str], name: str) -> list[str | None]:
    # Blank lines at the very end shift nothing.
    if len(texts) < len(sentences) or any(texts[len(sentences) :]):
        raise InputError(
            f"{name} has {len(texts):,} lines for {len(sentences):,} sentences. {_IN_ORDER}"
        )
    return [tidy(text) for text in texts[: len(sentences)]]


def _pairs(file: InputFile, lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(lines, 1):
        if "|||" in line:
            yield unquoted(line).partition("|||")[::2]
        elif line:
            raise file.error(
                f"line {number}",
                "there is no ||| between English and Spanish, as there is on other lines. Look "
                "for a broken line.",
            )


def read_translations(path: str | Path, sentences: Sequence[Sentence]) -> list[str | None]:
    """Read a translation on each line, the authors' lines of `English ||| Spanish`, or a table.

    Where the English is given, sentences are matched by it. None stands for one that is lacking.
    """
    with open_input(path) as file:
        if structured_format(file) or find_layout(file, _FIELDS).recognised:
            rows = list(records(file, _FIELDS))
            if all("sentence" in row for row in rows):
                pairs = [(row["sentence"], row["translation"]) for row in rows]
                return _by_source(sentences, pairs, file.name)
            return _in_order(sentences, [row["translation"] for row in rows], file.name)
        lines = [line.strip() for line in file.lines()]
        filled = [line for line in lines if line]
        if 2 * sum("|||" in line for line in filled) > len(filled):
            return _by_source(sentences, list(_pairs(file, lines)), file.name)
        if 2 * sum("\t" in line for line in filled) > len(filled):
            known = {_key(sentence.english) for sentence in sentences}
            pairs = [line.partition("\t")[::2] for line in filled]
            if any(_key(english) in known for english, _ in pairs):
                return _by_source(sentences, pairs, file.name)
        return _in_order(sentences, lines, file.name)


def _start_of_shift(gains: Sequence[int]) -> int | None:
    """Return where a run of lines starts that fit a neighbouring sentence better, by CUSUM."""
    total = start = 0
    for at, gain in enumerate(gains):
        start = start if total else at
        total = max(0, total + (1 if gain > 0 else -_AGAINST if gain else 0))
        if total >= _PROOF_OF_SHIFT:
            return start
    return None


def check_alignment(sentences: Sequence[Sentence], translations: Sequence[str], name: str) -> None:
    """Refuse translations that are in English, or that name the people of other sentences.

    A poor system passes: its lines fit no other sentence better than their own.
    """
    size, titles = len(sentences), vocabulary().titles
    copied = sum(_key(s.english) in _key(t) for s, t in zip(sentences, translations, strict=True))
    if 2 * copied > size:
        raise InputError(f"{name} holds the English sentences. Give their Spanish translations.")
    if not any(map(words, translations)):
        raise InputError(f"{name}: every translation is empty. {_IN_ORDER}")
    casts = [frozenset(person.name for person in people_in(s.english)) for s in sentences]
    meanings = defaultdict(set)
    for english, own in titles.items():
        for form in (form for title in own for form in title.forms):
            meanings[form].add(english)
    nouns = [[p.noun for p in candidates(text) if p.noun in meanings] for text in translations]
    named = [set().union(*(meanings[noun] for noun in own)) for own in nouns]
    fit = [len(cast & people) for cast, people in zip(casts, named, strict=True)]
    for shift in _SHIFTS:
        gains = [
            len(casts[at + shift] & named[at]) - fit[at] if 0 <= at + shift < size else 0
            for at in range(size)
        ]
        if (start := _start_of_shift(gains)) is not None:
            raise InputError(
                f"{name}: from about translation {start + 1:,}, each names the people of "
                f"{'a later' if shift > 0 else 'an earlier'} sentence. Look there for a lost or "
                f"added line. {_IN_ORDER}"
            )
    strays = [at for at in range(size) if len(set(nouns[at])) > 1 and casts[at] and not fit[at]]
    if len(strays) > max(size / 3, _PROOF_OF_SHIFT):
        raise InputError(
            f"{name}: {len(strays):,} of {size:,} translations name other people than their "
            f"sentences do. Number {strays[0] + 1:,} is {translations[strays[0]][:60]!r}, for "
            f"{sentences[strays[0]].english[:60]!r}. {_IN_ORDER}"
        )
