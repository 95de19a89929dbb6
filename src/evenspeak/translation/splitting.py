"""Split sentence pairs so that no English sentence is both trained and tested on."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from evenspeak.corpus.draws import draw
from evenspeak.errors import InputError
from evenspeak.io.tables import read_table, write_table
from evenspeak.text.words import fold, words
from evenspeak.translation.evaluation._winomt.sentences import read_winomt
from evenspeak.translation.labelled import read_gender_test
from evenspeak.translation.parallel import Pair, read_pairs

log = logging.getLogger(__name__)

_PAIRS = pa.schema([("english", pa.string()), ("spanish", pa.string())])
_TEMPLATE = re.compile(r"i have known \S+ for a long time my friend works as ")
# 's is "is" or "has", and 'd is "would" or "had", so each of those pairs counts as one word.
_IN_FULL = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shan't": "shall not",
    "let's": "let us",
    "gonna": "going to",
    "wanna": "want to",
    "gotta": "got to",
    "has": "is",
    "had": "would",
}
_ENDINGS = {
    "n't": "not",
    "'m": "am",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
    "'s": "is",
    "'d": "would",
}


@dataclass(frozen=True)
class PairSplit:
    test: float = 0.1
    valid: float = 0.01
    seed: int = 0
    max_words: int = 40
    max_pairs: int | None = None


def _in_full(word: str) -> list[str]:
    if "'" in word and word not in _IN_FULL:
        for ending, full in _ENDINGS.items():
            if word.endswith(ending):
                return [*_in_full(word.removesuffix(ending)), full]
    return _IN_FULL.get(word, word).split()


def sentence_key(english: str) -> str:
    """Return what sentences share if they differ only in case, punctuation or contractions."""
    full = [part for word in words(fold(english)) for part in _in_full(word)]
    # "Not" goes last, since a contraction moves it: "isn't he" is "is he not".
    return " ".join(sorted(full, key=lambda word: word == "not")) or english


def split_of(english: str, settings: PairSplit) -> str:
    """Return a sentence's split, which depends on nothing else in the corpus."""
    place = draw(settings.seed, "translation split", sentence_key(english))
    if place < settings.test:
        return "test"
    return "valid" if place < settings.test + settings.valid else "train"


def shuffled(pairs: Iterable[Pair], purpose: str, seed: int) -> list[Pair]:
    """Return pairs in a random order that keeps the translations of a sentence together."""
    return sorted(pairs, key=lambda pair: (draw(seed, purpose, sentence_key(pair.english)), pair))


def _outside_tests(gender_test: Path | None, winomt: Path | None) -> Callable[[Pair], bool]:
    """Return a check that a pair's English is not a template, nor in either of these tests."""
    english = [pair.english for _, pair in read_gender_test(gender_test)] if gender_test else []
    english += [sentence.english for sentence in read_winomt(winomt)[0]] if winomt else []
    reserved = set(map(sentence_key, english))

    def is_outside(pair: Pair) -> bool:
        key = sentence_key(pair.english)
        return not (key in reserved or _TEMPLATE.match(key))

    return is_outside


def usable_pairs(
    pairs: Iterable[Pair], gender_test: Path | None, max_words: int, winomt: Path | None = None
) -> list[Pair]:
    """Return the distinct pairs, except those that are too long or are in another test set."""
    distinct = list(dict.fromkeys(pairs))
    short = [pair for pair in distinct if max(len(side.split()) for side in pair) <= max_words]
    kept = list(filter(_outside_tests(gender_test, winomt), short))
    log.info(
        "Of %d distinct pairs, %d are over %d words and %d are in a test set. These are left out.",
        *(len(distinct), len(distinct) - len(short), max_words, len(short) - len(kept)),
    )
    return kept


def write_pairs(path: Path, pairs: Sequence[Pair]) -> None:
    write_table(path, pa.Table.from_pylist([pair._asdict() for pair in pairs], _PAIRS))


def load_pairs(path: Path) -> list[Pair]:
    return list(map(Pair, *read_table(path, _PAIRS.names).to_pydict().values()))


def split_corpus(
    files: Sequence[Path],
    gender_test: Path | None,
    tables: Mapping[str, Path],
    settings: PairSplit,
    winomt: Path | None = None,
) -> None:
    """Write the corpus as `train`, `valid` and `test` tables of pairs."""
    pairs = usable_pairs(read_pairs(files), gender_test, settings.max_words, winomt)
    splits: dict[str, list[Pair]] = {name: [] for name in tables}
    for pair in shuffled(pairs, "translation order", settings.seed)[: settings.max_pairs]:
        splits[split_of(pair.english, settings)].append(pair)
    for name, members in splits.items():
        if not members:
            raise InputError(
                f"{files[0]}: none of its {len(pairs):,} usable pairs falls in the {name} split. "
                "Give more pairs, or change the shares in `translation.split`."
            )
    for name, members in splits.items():
        write_pairs(tables[name], members)
