from pathlib import Path

from evenspeak.pipeline.job import run_job
from evenspeak.text.lexicon import Lexicon
from evenspeak.translation.splitting import PairSplit
from evenspeak.translation.training.mixtures import write_mixture


def main(
    data: str,
    pairs: list[Path],
    lexicon: Path,
    balanced_corpus: list[Path],
    gender_test: Path | None,
    winomt: Path | None,
    examples: list[Path],
    settings: PairSplit,
) -> None:
    sources, targets = ({path.stem: path for path in paths} for paths in (pairs, examples))
    words = Lexicon.from_tsv(lexicon)
    write_mixture(data, sources, targets, words, balanced_corpus, gender_test, settings, winomt)


run_job(main)
