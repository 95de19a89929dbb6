"""Standardise a decoder's vectors, after Timkey and van Schijndel (2021).

Three of DistilGPT2's 768 dimensions hold 95% of the squared length of its last layer. Raw cosines
measure those three, and hide whatever the rest hold.
"""

from collections.abc import Callable, Sequence

import numpy as np

from evenspeak.embeddings.sentences import Mention, mentions_in
from evenspeak.embeddings.vectors import Matrix
from evenspeak.embeddings.word_lists import default_list

Read = Callable[[Sequence[Mention]], Matrix]


def plain_sentences() -> list[str]:
    lines = default_list("sentences.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def standardised(read: Read) -> Read:
    """Give each dimension mean 0 and variance 1 over the same sentences, whatever the corpus."""
    # A decoder's first position has outliers of its own, which would set the scale.
    rows = read([mention for text in plain_sentences() for mention in mentions_in(text)[1:]])
    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    return lambda mentions: (read(mentions) - mean) / np.where(spread > 0, spread, 1)
