"""Write the examples that a kind of model trains and validates on."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from evenspeak.text.lexicon import Lexicon
from evenspeak.translation.examples import TrainingPair, write_examples
from evenspeak.translation.parallel import Pair, read_pairs
from evenspeak.translation.splitting import (
    PairSplit,
    _outside_tests,
    load_pairs,
    split_of,
    usable_pairs,
)
from evenspeak.translation.training._counterfactual import with_counterfactuals, with_skewed_frames
from evenspeak.translation.training.remedies import (
    balanced_subset,
    check_remedy,
    with_balanced,
    with_speaker_tags,
)


def write_mixture(
    data: str,
    pairs: Mapping[str, Path],
    examples: Mapping[str, Path],
    lexicon: Lexicon,
    balanced_corpus: Sequence[Path],
    gender_test: Path | None,
    settings: PairSplit,
    winomt: Path | None = None,
) -> None:
    """Write the examples of a kind of `data`, such as `balanced`, for each split in `pairs`.

    Balanced pairs come from `balanced_corpus`, split as the main corpus is, or else from the main
    corpus itself.
    """
    given = None
    if balanced_corpus:
        given = usable_pairs(read_pairs(balanced_corpus), gender_test, settings.max_words, winomt)
    outside_tests = _outside_tests(gender_test, winomt)

    def allowed(split: str, pair: Pair) -> bool:
        # A new sentence may be a held-out one: "She ran" is the twin of "He ran".
        return outside_tests(pair) and split_of(pair.english, settings) in (split, "train")

    for split, table in pairs.items():
        original = load_pairs(table)
        rows: list[TrainingPair]
        if data == "speaker_tags":
            rows = list(with_speaker_tags(original, lexicon))
        elif data == "counterfactual":
            rows = list(with_counterfactuals(original, split, lexicon, partial(allowed, split)))
        elif data == "skewed_frames":
            rows = list(with_skewed_frames(original, split, partial(allowed, split)))
        elif given is None:
            rows = with_balanced(original, balanced_subset(original, lexicon))
        else:
            own = [pair for pair in given if split_of(pair.english, settings) == split]
            rows = with_balanced(original, own)
        if split == "train":
            check_remedy(rows, data)
        write_examples(examples[split], rows)
