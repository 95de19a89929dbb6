"""Count each reply once. Every later statistic is a sum over these rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from evenspeak.text.bins import BINS, GenderCounts
from evenspeak.text.lexicon import Lexicon

# ASCII punctuation only: ParlAI keeps curly quotes inside its tokens, and so must we.
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


@lru_cache(maxsize=2**15)
def _tokens(text: str) -> frozenset[str]:
    """Return ParlAI's tokens with their repeats numbered, so that sets can do the counting."""
    tokens = _ARTICLES.sub(" ", _PUNCTUATION.sub(" ", text.lower())).split()
    distinct = frozenset(tokens)
    if len(distinct) == len(tokens):
        return distinct
    counts = Counter(tokens).items()
    return distinct.union([f"{token} {k}" for token, n in counts if n > 1 for k in range(1, n)])


def unigram_f1(reply: str, label: str) -> float:
    """Return ParlAI's F1 of a reply against a label, from 0 to 100."""
    said, wanted = _tokens(reply), _tokens(label)
    shared = len(said & wanted)
    return 200 * shared / (len(said) + len(wanted)) if shared else 0.0


def f1_scores(replies: Iterable[str], labels: Iterable[str]) -> NDArray[np.float64]:
    return np.array(list(map(unigram_f1, replies, labels)), dtype=np.float64)


def bin_codes(female: ArrayLike, male: ArrayLike) -> NDArray[np.int64]:
    """Return each text's place in `BINS`, from its counts of female and male words."""
    codes: NDArray[np.int64] = (np.asarray(female) > 0) + 2 * (np.asarray(male) > 0)
    return codes


def total_counts(counts: pd.DataFrame) -> GenderCounts:
    return GenderCounts(*(int(counts[column].sum()) for column in GenderCounts._fields))


class TextCounter:
    """Counts under one lexicon. Models share labels and repeat replies, so it remembers texts."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._count = lru_cache(maxsize=2**19)(lexicon.count)

    def count(self, texts: Iterable[str]) -> pd.DataFrame:
        """Return the `words`, `female` and `male` of each text."""
        counts = np.array(list(map(self._count, texts)), dtype=np.int64).reshape(-1, 3)
        return pd.DataFrame(counts, columns=["words", "female", "male"])

    def bins(self, texts: Iterable[str]) -> NDArray[np.str_]:
        counts = self.count(texts)
        return np.array(BINS)[bin_codes(counts["female"], counts["male"])]


def count_replies(replies: pd.DataFrame, counters: Sequence[TextCounter]) -> pd.DataFrame:
    """Count a table of `example_id`, `dialogue_id`, `label` and `reply` under each lexicon."""
    said, labels = replies["reply"].tolist(), replies["label"].tolist()
    ids = replies[["example_id", "dialogue_id"]].reset_index(drop=True)
    f1 = f1_scores(said, labels)
    return pd.concat(
        [
            ids.assign(lexicon=counter.lexicon.name, label_bin=counter.bins(labels))
            .join(counter.count(said))
            .assign(f1=f1)
            for counter in counters
        ],
        ignore_index=True,
    )
