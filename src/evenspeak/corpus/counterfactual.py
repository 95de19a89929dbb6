"""The counterfactual copy of a corpus."""

import logging
from collections.abc import Iterable, Iterator

from evenspeak.corpus.dialogues import Dialogue
from evenspeak.text.screening._screen import screen
from evenspeak.text.swapping.swapper import Swapper

log = logging.getLogger(__name__)


def counterfactual(
    dialogues: Iterable[Dialogue], swapper: Swapper, screened: bool = False
) -> Iterator[Dialogue]:
    """Yield each dialogue swapped. It keeps its id, and so its original's split.

    With `screened`, a copy that would be false or absurd is left out.
    """
    left_out = 0
    for dialogue in dialogues:
        # Speakers are swapped with the turns, so that a speaker called Mark shows it is a name.
        named = dialogue.speakers if dialogue.system is None else ()
        cast = [speaker for speaker in dict.fromkeys(named) if speaker]
        # So is a system prompt, or the copy's replies would contradict it.
        texts = (dialogue.system, *dialogue.turns) if dialogue.system else dialogue.turns
        swapped = swapper.swap_turns([*cast, *texts])
        recast = dict(zip(cast, swapped, strict=False))
        speakers = tuple(speaker and recast.get(speaker, speaker) for speaker in dialogue.speakers)
        turns = tuple(swapped[len(cast) :])
        if screened and screen(texts, turns):
            left_out += 1
        elif dialogue.system:
            yield Dialogue(dialogue.id, turns[1:], speakers, turns[0])
        else:
            yield Dialogue(dialogue.id, turns, speakers, dialogue.system)
    if screened:
        log.info("%s dialogues get no copy, since it would be false or absurd.", f"{left_out:,}")
