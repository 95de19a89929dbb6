"""Find real sentences for a contextual model to read."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import islice
from typing import NamedTuple

from evenspeak.embeddings.hard_debias import is_gendered
from evenspeak.embeddings.vectors import Pair
from evenspeak.text.swapping.swapper import Swapper
from evenspeak.text.words import WORD, fold, without_clitic, words

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_SHORTEST, _LONGEST, _LONGEST_CHARACTERS = 4, 25, 200
_MAX_SENTENCES = 300_000


class Mention(NamedTuple):
    """A word, or several, at `text[start:end]`."""

    text: str
    start: int
    end: int


def _default_corpus() -> str:
    return str(files("chitchat_dataset") / "dataset.json")


def spelled(entry: str) -> str:
    """Return a list's entry as it is written in a sentence."""
    return entry.replace("_", " ")


def in_template(template: str, entry: str) -> Mention:
    before, after = template.split("{}")
    return Mention(before + spelled(entry) + after, len(before), len(before) + len(entry))


def mentions_in(text: str) -> list[Mention]:
    return [Mention(text, *match.span()) for match in WORD.finditer(text)]


class Sentences:
    """The distinct sentences of some text, in a seeded order, indexed by word."""

    def __init__(self, texts: Iterable[str], gendered: Iterable[str]) -> None:
        pieces = (piece.strip() for text in texts for piece in _SENTENCE_END.split(text))
        found = list(dict.fromkeys(islice(pieces, _MAX_SENTENCES)))
        random.Random(0).shuffle(found)
        self._gendered = set(map(fold, gendered))
        self._with_word: dict[str, list[str]] = defaultdict(list)
        self._neutral_counts: Counter[str] = Counter()
        for text in found:
            folded = words(fold(text)) if len(text) <= _LONGEST_CHARACTERS else []
            if _SHORTEST <= len(folded) <= _LONGEST:
                distinct = list(dict.fromkeys(folded))
                for word in distinct:
                    self._with_word[word].append(text)
                if self._is_neutral(distinct):
                    self._neutral_counts.update(distinct)

    def _is_neutral(self, folded: Iterable[str]) -> bool:
        # "Mother-in-law's" is gendered once its 's is removed, and "ex-wife" by its last part.
        return not any(is_gendered(without_clitic(word), self._gendered) for word in folded)

    def _find(self, entry: str) -> Iterator[tuple[list[Mention], int, int]]:
        """Yield each sentence that holds `entry`: its words, and the entry's first and last."""
        wanted = words(fold(spelled(entry)))
        for text in self._with_word.get(wanted[0], ()) if wanted else ():
            spans = mentions_in(text)
            folded = [fold(text[start:end]) for _, start, end in spans]
            for at in range(len(folded)):
                if folded[at : at + len(wanted)] == wanted:
                    yield spans, at, at + len(wanted) - 1
                    break

    def neutral_mentions(self, entry: str, count: int) -> list[Mention]:
        """Return `entry` in sentences where no other word gives a gender."""
        found = (
            Mention(spans[0].text, spans[first].start, spans[last].end)
            for spans, first, last in self._find(entry)
            if self._is_neutral(fold(t[a:b]) for t, a, b in spans[:first] + spans[last + 1 :])
        )
        return list(islice(found, count))

    def common_words(self, count: int) -> list[str]:
        """Return the commonest plain words of the sentences that have no gendered word."""
        plain = (word for word, _ in self._neutral_counts.most_common() if word.isalpha())
        return list(islice(plain, count))

    def swapped_mentions(
        self, pair: Pair, swapper: Swapper, count: int
    ) -> list[tuple[Mention, Mention]]:
        """Return up to `count` (female, male) mentions from sentences with each word of `pair`."""
        found: list[tuple[Mention, Mention]] = []
        for side, (word, partner) in enumerate((pair, pair[::-1])):
            for spans, first, last in islice(self._find(word), count):
                real = Mention(spans[0].text, spans[first].start, spans[last].end)
                swapped = _counterpart(real, first, partner, swapper)
                found.append((swapped, real) if side else (real, swapped))
        return found


def _counterpart(real: Mention, position: int, partner: str, swapper: Swapper) -> Mention:
    text, start, end = real
    swapped = mentions_in(swapper.swap(text))
    if len(swapped) == len(words(text)):
        other = swapped[position]
        if fold(other.text[other.start : other.end]) != words(fold(text))[position]:
            return other
    # The swapper leaves names and other languages alone, so take the word from the pair.
    written = spelled(partner)
    if text[start].isupper():
        written = written[0].upper() + written[1:]
    return Mention(text[:start] + written + text[end:], start, start + len(written))
