"""A seeded sample of a table's dialogues."""

import logging
from functools import partial
from pathlib import Path

from evenspeak.corpus.dialogues import load_dialogues, save_dialogues
from evenspeak.corpus.draws import draw

log = logging.getLogger(__name__)


def sample_dialogues(whole: Path, sample: Path, size: int, seed: int) -> None:
    """Write up to `size` of the dialogues that have a reply. A larger sample holds a smaller."""
    usable = [dialogue.id for dialogue in load_dialogues(whole) if len(dialogue.turns) > 1]
    chosen = set(sorted(usable, key=partial(draw, seed, "sample"))[:size])
    save_dialogues(sample, (d for d in load_dialogues(whole) if d.id in chosen))
    log.info("Took %s of the %s dialogues in %s.", f"{len(chosen):,}", f"{len(usable):,}", whole)
