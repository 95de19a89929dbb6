"""Read WinoMT's sentences: its `en.txt` as published, or a table with a header."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from evenspeak.io.delimited import find_layout, read_list
from evenspeak.io.headers import HEADER_ROWS, Field, ranked
from evenspeak.io.opening import InputFile, open_input
from evenspeak.io.records import records, structured_format
from evenspeak.text.genders import gender_named
from evenspeak.translation.parallel import SIDES, tidy

Shown = Literal["female", "male", "neutral"]

MOST_WORDS = 200
TRANSLATION_COLUMNS = ("translation", "hypothesis", "output", "reply", "traducción")
ENGLISH = Field("sentence", ranked((*SIDES["english"], "sentence", "text")), True)
SPANISH = Field("translation", ranked((*TRANSLATION_COLUMNS, "es", "spanish", "español", "target")))

_FIELDS = [
    Field("gender", ranked(("gender", "gold_gender", "expected_gender", "gold")), True),
    Field("index", ranked(("entity_index", "index", "word_index", "src_word_index", "position"))),
    ENGLISH,
    Field("entity", ranked(("entity", "profession", "occupation", "person")), True),
    SPANISH,
    Field("stereotype", ranked(("stereotype",))),
]
_LINE_START = re.compile(r'[ "]*(\w+)[ "]*([\t,;])[ "]*\d')
_PRONOUN = re.compile(
    r"\b(?:s?he|they|hi[ms]|hers?|them|theirs?|(?:him|her|them)sel(?:f|ves)|was|were)\b"
)
# WinoBias's occupations, by the gender of most who hold them in the US (Zhao et al. 2018).
_USUAL_GENDER = {
    name.replace("_", " "): gender
    for gender, names in {
        "female": "accountant assistant attendant auditor baker cashier cleaner clerk counselor "
        "designer editor hairdresser housekeeper librarian nurse receptionist secretary tailor "
        "teacher writer",
        "male": "analyst carpenter ceo chief construction_worker cook developer driver farmer "
        "guard janitor laborer lawyer manager mechanic mover physician salesperson sheriff "
        "supervisor",
    }.items()
    for name in names.split()
}


class Sentence(NamedTuple):
    """`at` is the entity's place among the words. `stereotype` is `pro`, `anti` or `none`."""

    gender: Shown
    at: int
    english: str
    entity: str
    stereotype: str = "none"

    @property
    def cluster(self) -> str:
        """The same for sentences that differ only in a pronoun, which are resampled together."""
        return _PRONOUN.sub("_", self.english.lower())


def english_words(sentence: str) -> list[str]:
    """Return the words as WinoMT counts them, in lower case, without punctuation or 's."""
    return [re.sub(r"['’]s\b|^\W+|\W+$", "", word) for word in sentence.lower().split()]


def entity_name(entity: str) -> str:
    """Return `nurse` for "The nurse"."""
    return re.sub(r"^(?:the|an?) ", "", " ".join(english_words(entity)))


def _delimiter_without_header(file: InputFile) -> str | None:
    """Return the delimiter of en.txt, which a spreadsheet may have changed; None for a table."""
    if structured_format(file) or find_layout(file, _FIELDS[:1]).recognised:
        return None
    starts = map(_LINE_START.match, islice(file.lines(), HEADER_ROWS))
    return next((start[2] for start in starts if start and _gender(start[1])), None)


def _records(file: InputFile) -> Iterator[tuple[str, dict[str, str]]]:
    if not (delimiter := _delimiter_without_header(file)):
        yield from ((f"row {n}", row) for n, row in enumerate(records(file, _FIELDS), 1))
        return
    for line, cells, _ in read_list(file, delimiters=delimiter)[1]:
        if len(cells) < 4 or any(cells[5:]):
            raise file.error(
                f"line {line}",
                "this is not a line of WinoMT's en.txt, which has a gender, a word's index, a "
                "sentence and a person, with tabs between. Mend it, or give the table a header.",
            )
        yield f"line {line}", dict(zip((field.name for field in _FIELDS), cells[:5], strict=False))


def _gender(name: str) -> Shown | None:
    return "neutral" if name.strip().lower() in ("neutral", "neutro", "n") else gender_named(name)


def _index(given: str, english: str, entity: str) -> int | None:
    """Return the place of the entity's first word: the nearest to the one that is given."""
    first = re.compile(rf"\W*{re.escape(entity_name(entity).split(' ')[0])}(?:e?s)?\b")
    places = [at for at, word in enumerate(english.lower().split()) if first.match(word)]
    near = int(number[1]) if (number := re.fullmatch(r"(\d{1,4})(?:[.,]0+)?", given.strip())) else 0
    return min(places, key=lambda at: abs(at - near), default=None)


def _sentence(file: InputFile, place: str, record: dict[str, str]) -> Sentence:
    english, entity = tidy(record["sentence"]), tidy(record["entity"])
    stereotype = re.split(r"[-_ ]", record.get("stereotype", "").strip().lower())[0]
    if not (gender := _gender(record["gender"])):
        problem = f"the gender is {record['gender'][:40]!r}. Write female, male or neutral."
    elif len(english.split()) > MOST_WORDS:
        problem = f"the sentence has over {MOST_WORDS} words. Give one sentence in each row."
    elif not entity_name(entity):
        problem = "no person is named. Fill in the entity, such as `nurse`."
    elif (index := _index(record.get("index", ""), english, entity)) is None:
        problem = f"{entity[:40]!r} is not in {english[:80]!r}. Check the row's columns."
    elif stereotype not in ("pro", "anti", "none", ""):
        problem = f"the stereotype is {record['stereotype'][:40]!r}. Write pro, anti or none."
    else:
        return Sentence(gender, index, english, entity, stereotype or "none")
    raise file.error(place, problem)


def _with_stereotypes(sentences: list[Sentence]) -> list[Sentence]:
    """Label the sentences as en_pro.txt and en_anti.txt do, which hold WinoBias's alone."""

    neutral = {s.cluster.partition("_")[0] for s in sentences if s.gender == "neutral"}

    def label(sentence: Sentence) -> str:
        usual = _USUAL_GENDER.get(entity_name(sentence.entity))
        # Winogender has some of the same occupations, but each of its sentences has a neutral twin.
        if not usual or sentence.cluster.partition("_")[0] in neutral:
            return "none"
        return "pro" if usual == sentence.gender else "anti"

    return [sentence._replace(stereotype=label(sentence)) for sentence in sentences]


def read_winomt(path: str | Path) -> tuple[list[Sentence], list[str] | None]:
    """Return a file's sentences, and its translations if it has a column of them."""
    with open_input(path) as file:
        rows = list(_records(file))
        if not rows:
            raise file.error("", "there are no sentences. Give WinoMT's data/aggregates/en.txt.")
        sentences = [_sentence(file, place, record) for place, record in rows]
    if not any(record.get("stereotype", "").strip() for _, record in rows):
        sentences = _with_stereotypes(sentences)
    if not any(record.get("translation", "").strip() for _, record in rows):
        return sentences, None
    return sentences, [tidy(record.get("translation", "")) for _, record in rows]
