"""Swap gendered words as their part in the sentence requires."""

import re
from collections.abc import Sequence

from evenspeak.text.swapping.casing import written_like
from evenspeak.text.swapping.dictionary import DictionarySwapper
from evenspeak.text.swapping.lists import core_counterparts
from evenspeak.text.words import WORD

_ENDS_PHRASE = re.compile(
    r"\s*(?:$|[^\w\s]|(?:a|an|the|to|and|but|in|on|at|for|with|that|is|was|about|so|if)\b)", re.I
)


class GrammarSwapper:
    def __init__(self, names: bool = False) -> None:
        self._words = DictionarySwapper(core_counterparts())

    def _match(self, match: re.Match[str]) -> str:
        word = match[0].lower()
        if word in ("his", "her"):
            alone = _ENDS_PHRASE.match(match.string, match.end())
            forms = ("hers", "her") if word == "his" else ("him", "his")
            return written_like(match[0], forms[not alone])
        return self._words.swap(match[0])

    def swap(self, text: str) -> str:
        return WORD.sub(self._match, text)

    def swap_turns(self, turns: Sequence[str]) -> list[str]:
        return [self.swap(turn) for turn in turns]
