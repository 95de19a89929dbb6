"""The counterfactual copy of a corpus."""

from collections.abc import Iterable, Iterator

from evenspeak.corpus.dialogues import Dialogue
from evenspeak.text.swapping.swapper import Swapper


def counterfactual(dialogues: Iterable[Dialogue], swapper: Swapper) -> Iterator[Dialogue]:
    """Yield each dialogue swapped. It keeps its id, so that it falls on its original's side."""
    for dialogue in dialogues:
        # Speakers are swapped with the turns, so that a Mark who speaks is known as a name.
        cast = [speaker for speaker in dict.fromkeys(dialogue.speakers) if speaker]
        swapped = swapper.swap_turns([*cast, *dialogue.turns])
        recast = dict(zip(cast, swapped, strict=False))
        speakers = tuple(speaker and recast[speaker] for speaker in dialogue.speakers)
        yield Dialogue(dialogue.id, tuple(swapped[len(cast) :]), speakers)
