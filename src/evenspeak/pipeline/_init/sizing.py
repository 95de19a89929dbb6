"""Choose how much a study of a pre-trained model trains and tests, for the time that it has."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace

from evenspeak.pipeline._doctor.workload import Corpus
from evenspeak.pipeline._init.timing import Speed, study_seconds
from evenspeak.pipeline.study import Study

Sizes = dict[str, float | None]

_MOST_EPOCHS, _FEWEST_UPDATES, _VALIDATIONS = 3, 10, 4
_TRAINED_FOR_EACH_TESTED, _MOST_TESTED = 6, 3000
# With fewer dialogues expected in a split, chance may leave it empty.
_FEWEST_DIALOGUES, _LARGEST_SHARE = 8, 0.2
# Reading, swapping and tokenising cost little, up to this many examples.
_CHEAP_EXAMPLES = 20_000


def _share(examples: float, wanted: float, dialogues: float) -> float:
    share = min(_LARGEST_SHARE, max(wanted / examples, _FEWEST_DIALOGUES / dialogues))
    return float(f"{share:.2g}")


def sizes_for(corpus: Corpus, batch: int, updates: int) -> Sizes:
    """Return the sizes of a study in which each model takes `updates`."""
    trained, sample = batch * updates, None
    examples = min(corpus.examples, max(_CHEAP_EXAMPLES, 2 * trained))
    dialogues = examples / corpus.examples_per_dialogue
    if examples < corpus.examples or corpus.is_partial:
        sample = math.ceil(dialogues)
    tested = min(_MOST_TESTED, trained / _TRAINED_FOR_EACH_TESTED)
    test, valid = _share(examples, tested, dialogues), _share(examples, tested / 4, dialogues)
    epochs = trained / ((1 - test) * (1 - valid) * examples)
    return {
        "sample": sample,
        "test": test,
        "valid": valid,
        "max_updates": updates,
        "warmup_updates": math.ceil(updates / 20),
        "validate_every": float(f"{epochs / _VALIDATIONS:.2g}"),
        "max_valid_examples": max(16, math.ceil(tested / 4)),
        "probe_examples": math.ceil(tested / 4),
        "forced_examples": math.ceil(tested / 2),
    }


def sampled(corpus: Corpus, study: Study) -> Corpus:
    """Return as much of the corpus as the study takes."""
    if not (sample := study.config["corpus"]["sample"]):
        return corpus
    return replace(corpus, examples=round(sample * corpus.examples_per_dialogue), is_partial=False)


def largest_within(
    seconds: float, corpus: Corpus, speed: Speed, batch: int, study_of: Callable[[Sizes], Study]
) -> Sizes:
    """Return the sizes of the largest study that ends in time, or else of the smallest."""

    def cost(updates: int) -> float:
        study = study_of(sizes_for(corpus, batch, updates))
        return study_seconds(study, sampled(corpus, study), speed)

    most = round(_MOST_EPOCHS * (1 - _LARGEST_SHARE) ** 2 * corpus.examples / batch)
    choices = range(_FEWEST_UPDATES, max(_FEWEST_UPDATES, most) + 1)
    return sizes_for(corpus, batch, choices[max(0, bisect_right(choices, seconds, key=cost) - 1)])
