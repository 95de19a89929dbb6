"""Fill in a new study's sizes, and say what it will do and how long that will take."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import yaml

from evenspeak.bundle import _install_extra
from evenspeak.corpus._study.chats import is_chat_log
from evenspeak.corpus.flattening import _label_turns
from evenspeak.corpus.reading.columns import Columns
from evenspeak.errors import InputError
from evenspeak.models.runtime.cores import usable_cores
from evenspeak.pipeline._doctor import workload
from evenspeak.pipeline._doctor.examination import _duration
from evenspeak.pipeline._init import sizing, timing
from evenspeak.pipeline.study import Study
from evenspeak.text.lexicon_files import load_lexicon

log = logging.getLogger(__name__)

# These stand until the model has been tried.
_FIRST_LIMITS = {
    "batch_size": 1,
    "reply_batch_size": 1,
    "context_tokens": 1024,
    "label_tokens": 128,
    "max_tokens": 128,
}
_MOST_THREADS, _FEW_DIALOGUES, _FEW_GENDERED = 16, 100, 30


@contextmanager
def _quietly() -> Iterator[None]:
    """Keep one of two readings of a file from repeating the other's warnings."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _measured(study: Study) -> workload.Corpus:
    corpus = workload.measure(study, "corpus")
    assert corpus is not None, "Study has checked that the file exists."
    return corpus


def _time_notes(study: Study, corpus: workload.Corpus, speed: timing.Speed) -> Iterator[str]:
    if (dialogues := round(corpus.examples / corpus.examples_per_dialogue)) < _FEW_DIALOGUES:
        yield f"With only {dialogues} dialogues, train, valid or test may be empty. Add more."
    cores = usable_cores()
    where = f"{cores} CPU core{'s' * (cores > 1)}" if speed.device == "cpu" else speed.device
    hours = timing.study_seconds(study, corpus, speed) / 3600
    about = "at least" if corpus.is_partial else "about"
    yield f"The study will take {about} {_duration(hours)} on this machine ({where})."
    if speed.was_busy:
        yield "The machine was busy with other work. When it is idle, it does more in less time."


def notes_on_small_models(config: str) -> list[str]:
    """Say how long the study in `config` will take. A study that cannot be timed is still valid."""
    try:
        study = Study(yaml.safe_load(config))
        with _quietly():
            corpus = _measured(study)
        return list(_time_notes(study, corpus, timing.rehearse(study, corpus)))
    except InputError as error:
        log.warning("Warning: the study was not timed. %s", error)
        return []


def _size_notes(study: Study, corpus: workload.Corpus) -> Iterator[str]:
    config, lexicon = study.config, load_lexicon()
    if config["corpus"]["chat"]:
        yield f"It learns the assistant's {corpus.examples:,} replies, with any system prompt."
    else:
        yield (
            f"No speaker is a known assistant, so it learns all {corpus.examples:,} turns that "
            "follow another. To learn one speaker's, name that speaker with --assistant."
        )
    updates, batch = (config["training"][key] for key in ("max_updates", "batch_size"))
    tested = config["split"]["test"] * corpus.examples
    yield (
        f"Each of {', '.join(study.models)} takes {updates:,} updates of {batch} examples, and is "
        f"tested on about {tested:,.0f}."
    )
    labels = [d.turns[turn] for d in corpus.sample for turn in _label_turns(d)]
    gendered = tested * sum(lexicon.count(label).gendered > 0 for label in labels) / len(labels)
    if gendered < _FEW_GENDERED:
        yield (
            f"About {gendered:.0f} of those have a gendered word, too few to tell the remedies "
            "apart. More --minutes or more data would help, and so would `thinning` in the config."
        )


def plan_for_model(
    config_with: Callable[[Mapping[str, Any]], str], minutes: float
) -> tuple[str, list[str]]:
    """Return a config that ends in about `minutes`, and what to tell the user about it.

    `config_with` returns the config's text for some sizes.
    """
    if not find_spec("peft"):
        raise InputError(f"--model trains with LoRA, which needs peft: {_install_extra('lora')}")
    values = {**_FIRST_LIMITS, "chat": True, "threads": min(_MOST_THREADS, usable_cores())}

    def study_of(sizes: sizing.Sizes) -> Study:
        return Study(yaml.safe_load(config_with({**values, **sizes})))

    first = sizing.sizes_for(workload.Corpus(1, []), 1, 1)
    reading = yaml.safe_load(config_with({**values, **first}))["corpus"]
    with _quietly():
        values["chat"] = bool(reading["assistant"]) or is_chat_log(
            reading["path"], reading["format"], Columns(**reading["columns"])
        )
    corpus = _measured(study := study_of(first))
    log.info("Timing %s, and first downloading it if need be.", study.config["base_model"]["path"])
    speed = timing.rehearse(study, corpus)
    values |= speed.limits or {}
    sizes = sizing.largest_within(60 * minutes, corpus, speed, values["batch_size"], study_of)
    corpus = sizing.sampled(corpus, study := study_of(sizes))
    notes = [*_size_notes(study, corpus), *_time_notes(study, corpus, speed)]
    if timing.study_seconds(study, corpus, speed) > 60 * minutes:
        notes.append("No smaller study is possible. To save time, use a smaller model or a GPU.")
    return config_with({**values, **sizes}), notes
