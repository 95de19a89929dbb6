"""Choose a way to swap."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

from evenspeak.errors import InputError
from evenspeak.text.swapping.dictionary import DictionarySwapper, read_dictionary
from evenspeak.text.swapping.grammar import GrammarSwapper
from evenspeak.text.swapping.lists import core_counterparts

Method = Literal["grammar", "dictionary"]


class Swapper(Protocol):
    """Writes the counterfactual copy of a text."""

    def swap(self, text: str) -> str:
        """Return `text` with its gendered words swapped, and all else as it was."""

    def swap_turns(self, turns: Sequence[str]) -> list[str]:
        """Return the swapped turns of one dialogue."""


def make_swapper(
    method: Method = "grammar", dictionary: Path | None = None, names: bool = False
) -> Swapper:
    """Return a swapper.

    `grammar` reads each word in its sentence, and swaps first names too if `names` is set.
    `dictionary` is the paper's word-for-word method. It takes its pairs from the file
    `dictionary`, shaped like ParlAI's counterfactuals.json, or else from the core lexicon.
    """
    if method == "grammar":
        if dictionary is not None:
            raise InputError(f"{dictionary} is read only by the method `dictionary`. Choose that.")
        return GrammarSwapper(names=names)
    if method != "dictionary":
        raise InputError(f"{method!r} is not a way to swap. Choose grammar or dictionary.")
    if names:
        raise InputError("First names are swapped only by the method `grammar`. Choose that.")
    pairs = core_counterparts() if dictionary is None else read_dictionary(Path(dictionary))
    return DictionarySwapper(pairs)
