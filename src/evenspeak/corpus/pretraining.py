"""Set dialogues aside for pre-training, in place of the paper's Reddit data."""

from collections.abc import Callable, Iterable
from pathlib import Path

import pyarrow as pa

from evenspeak.corpus.dialogues import load_dialogues, save_dialogues
from evenspeak.corpus.draws import draw
from evenspeak.corpus.flattening import _schema_for, flatten
from evenspeak.corpus.splitting import _group_of
from evenspeak.errors import InputError
from evenspeak.io.tables import write_batches

_VALID_ONE_IN = 30


def set_aside_pretraining(
    dialogues: Path,
    train: Path,
    valid: Path,
    rest: Path,
    share: float,
    seed: int,
    context_words: int,
    select: Callable[[Iterable[pa.Table]], Iterable[pa.Table]] = iter,
    group_separator: str | None = None,
) -> None:
    """Write `share` of the dialogues as train and valid examples, and the rest as dialogues.

    The examples pass through `select`, which may leave some out.
    """
    usable = [d.id for d in load_dialogues(dialogues) if len(d.turns) > 1]
    chosen = [n for n in usable if draw(seed, "pretraining", _group_of(n, group_separator)) < share]
    if len(chosen) < 2:
        raise InputError(
            f"The corpus is too small to split: it has {len(usable)} dialogues of two or more "
            f"turns, of which {len(chosen)} fall to pre-training. Add dialogues (a hundred or more "
            "is advisable), check that `corpus.columns.dialogue` names the column that tells them "
            "apart, or start from a pre-trained `base_model`."
        )
    taken, held_out = set(chosen), set(chosen[::_VALID_ONE_IN])
    for path, names in ((train, taken - held_out), (valid, held_out)):
        selected = (d for d in load_dialogues(dialogues) if d.id in names)
        write_batches(path, _schema_for(dialogues), select(flatten(selected, None, context_words)))
    save_dialogues(rest, (d for d in load_dialogues(dialogues) if d.id not in taken))
