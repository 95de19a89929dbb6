"""The counterfactual copy of a corpus."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from evenspeak.corpus.dialogues import Dialogue
from evenspeak.text.swapping.swapper import Swapper


def counterfactual(dialogues: Iterable[Dialogue], swapper: Swapper) -> Iterator[Dialogue]:
    """Yield each dialogue swapped. It keeps its id, so that it falls on its original's side."""
    for dialogue in dialogues:
        yield replace(dialogue, turns=tuple(swapper.swap_turns(dialogue.turns)))
