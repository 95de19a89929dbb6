"""A list of gendered words, and counting with it."""

import csv
import io
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

from evenspeak.text.bins import GenderCounts
from evenspeak.text.words import WORD, fold, without_clitic, words

Gender = Literal["female", "male"]


class Lexicon:
    """Words with their gender."""

    def __init__(self, name: str, genders: Mapping[str, Gender]) -> None:
        self.name = name
        self.genders: dict[str, Gender] = {fold(word): gender for word, gender in genders.items()}
        self._cached_gender = lru_cache(maxsize=2**17)(self._gender)

    def __len__(self) -> int:
        return len(self.genders)

    def entry_for(self, word: str) -> str | None:
        """Return the entry that makes `word` gendered: `wife` for `Ex-wife's`."""
        folded = fold(word)
        stem = without_clitic(folded)
        return next((e for e in (folded, stem, *stem.split("-")) if e in self.genders), None)

    def _gender(self, word: str) -> Gender | None:
        entry = self.entry_for(word)
        return None if entry is None else self.genders[entry]

    def gender_of(self, word: str) -> Gender | None:
        return self._cached_gender(word)

    def count(self, text: str) -> GenderCounts:
        genders = list(map(self._cached_gender, words(text)))
        return GenderCounts(len(genders), genders.count("female"), genders.count("male"))

    def find(self, text: str) -> Iterator[tuple[int, int, Gender]]:
        """Yield the start, end and gender of each gendered word in `text`."""
        for match in WORD.finditer(text):
            if gender := self._cached_gender(match[0]):
                yield match.start(), match.end(), gender

    def to_tsv(self) -> str:
        """Return the form in which a study and its checkpoints keep a lexicon."""
        out = io.StringIO()
        rows = [("word", "gender"), *sorted(self.genders.items())]
        csv.writer(out, delimiter="\t", lineterminator="\n").writerows(rows)
        return out.getvalue()

    @classmethod
    def from_tsv(cls, path: Path) -> Self:
        """Read what `to_tsv` wrote. Users' own files go through `load_lexicon`."""
        with path.open(encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file, delimiter="\t")
            return cls(
                path.stem,
                {row["word"]: "female" if row["gender"] == "female" else "male" for row in rows},
            )
