from functools import partial
from pathlib import Path

from evenspeak.corpus._thinning import Thinning, thinned
from evenspeak.corpus.pretraining import set_aside_pretraining
from evenspeak.pipeline.job import run_job
from evenspeak.text.lexicon import Lexicon


def main(
    dialogues: Path,
    lexicon: Path | None,
    train: Path,
    valid: Path,
    rest: Path,
    share: float,
    context_words: int,
    thinning: Thinning,
    seed: int,
    group_separator: str | None,
) -> None:
    words = Lexicon.from_tsv(lexicon) if lexicon else Lexicon("none", {})
    select = partial(thinned, lexicon=words, thinning=thinning, seed=seed)
    set_aside_pretraining(
        dialogues, train, valid, rest, share, seed, context_words, select, group_separator
    )


run_job(main)
