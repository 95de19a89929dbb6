from pathlib import Path

from evenspeak.pipeline.job import run_job
from evenspeak.text.lexicon import Lexicon
from evenspeak.translation.evaluation.challenges import write_test_sets


def main(
    held_out: Path,
    gender_test: Path | None,
    winomt: Path | None,
    occupations: Path,
    lexicon: Path,
    most: int | None,
    plain: Path,
    tagged: Path,
) -> None:
    words = Lexicon.from_tsv(lexicon)
    write_test_sets(held_out, gender_test, occupations, words, most, plain, tagged, winomt)


run_job(main)
