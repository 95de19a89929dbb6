"""How long a whole study takes here, from a short rehearsal of its model."""

import math
from dataclasses import dataclass
from typing import Any

import psutil

from evenspeak.corpus.flattening import flatten
from evenspeak.errors import InputError
from evenspeak.models.runtime.cores import usable_cores
from evenspeak.pipeline._doctor import software, workload
from evenspeak.pipeline.study import Study
from evenspeak.text.bins import BINS

_SAMPLED_EXAMPLES, _GLANCE_SECONDS, _BUSY_PERCENT = 400, 0.2, 75
# A job's start, and the steps with no model (data, metrics, figures and the report), are counted
# in imports of torch, so that they follow the machine's speed.
_IMPORTS_TO_START = {"scratch": 1.3, "huggingface": 4}
_IMPORTS_FOR_THE_STUDY, _IMPORTS_FOR_EACH_MODEL = 20, 2
# A fine-tune, its replies, and its probes.
_JOBS_FOR_EACH_MODEL = 3


@dataclass(frozen=True)
class Speed:
    """The seconds that one example takes: to train on, to read, to reply to, and to tokenise.

    `limits` has the batch sizes and token limits that suit a pre-trained model on this device.
    """

    device: str
    threads: int
    import_seconds: float
    update: float
    reading: float
    reply: float
    limits: dict[str, int] | None = None
    was_busy: bool = False
    encoding: float = 0


def _rows(study: Study, corpus: workload.Corpus) -> dict[str, list[Any]]:
    """Return some of the corpus's examples, as columns."""
    tables = flatten(corpus.sample, None, study.config["context_words"])
    step = math.ceil(corpus.examples_per_dialogue * len(corpus.sample) / _SAMPLED_EXAMPLES)
    rows = [row for table in tables for row in table[::step].to_pylist()]
    return {key: [row[key] for row in rows] for key in rows[0]}


def rehearse(study: Study, corpus: workload.Corpus) -> Speed:
    """Time the study's model on the device that its jobs will use. It is downloaded if need be."""
    config, base = study.config, study.config["base_model"]
    task = {
        "model": base["path"],
        "trust_remote_code": base["trust_remote_code"],
        "shape": base["architecture"],
        "threads": config["resources"]["finetune"]["threads"],
        "settings": config["training"],
        "reply_batch_size": config["decoding"]["batch_size"],
        "max_tokens": config["decoding"]["max_tokens"],
        "lengths": workload.batch_lengths(study, config["training"], corpus),
        "rows": base["path"] and _rows(study, corpus),
    }
    was_busy = psutil.cpu_percent(_GLANCE_SECONDS) > _BUSY_PERCENT
    facts = software.facts_from(f"{__package__}.rehearsal", task, None, online=True)
    if "fault" in facts:
        raise InputError(facts["fault"])
    if "crash" in facts:
        raise InputError(
            f"A trial of {base['path'] or 'the model'} failed: {facts['crash']}. Try a smaller "
            "model, or a larger machine."
        )
    return Speed(**facts, was_busy=was_busy)


def _answering(study: Study, model: str, examples: float, speed: Speed) -> float:
    """Return the seconds of a model's replies to the valid and test sets, and to its probes."""
    split, evaluation = study._split, study.config["evaluation"]
    test = split["test"] * examples
    scored = test + split["valid"] * (examples - test)

    def at_most(key: str) -> float:
        return float(test if evaluation[key] is None else min(test, evaluation[key]))

    # Only a context with a gendered word has a swapped copy.
    others = (len(evaluation["typo_rates"]) + 0.5) * at_most("probe_examples")
    others += study.models[model]["control"] * len(BINS) * at_most("forced_examples")
    if model == study.config["generated"]["writer"]:
        others += (examples - scored) * any(own["generated"] for own in study.models.values())
    return float((scored + others) * (speed.reading + speed.reply) + scored * speed.reading)


def study_seconds(study: Study, corpus: workload.Corpus, speed: Speed) -> float:
    """Return the time of the whole study."""
    base, cores, runs = study.config["base_model"], usable_cores(), len(study.models)
    trainings = [
        job.seconds(workload.USUAL_EPOCHS, speed.update, speed.reading) + job.train * speed.encoding
        for job in workload.trainings(study, corpus, None)
    ]
    examples = corpus.examples * workload._share_after_thinning(study, corpus)
    start = _IMPORTS_TO_START[base["kind"]] * speed.import_seconds
    alone = start
    if base["kind"] == "scratch":
        examples *= 1 - base["pretraining_share"]
        threads = min(cores, study.config["resources"]["pretrain"]["threads"])
        # A model this small gains little from each further thread.
        alone += trainings.pop(0) / (math.sqrt(threads) if speed.device == "cpu" else 1)
    jobs = sum(trainings) + runs * _JOBS_FOR_EACH_MODEL * start
    jobs += sum(_answering(study, model, examples, speed) for model in study.models)
    at_once = min(runs, max(1, cores // speed.threads)) if speed.device == "cpu" else 1
    others = (_IMPORTS_FOR_THE_STUDY + runs * _IMPORTS_FOR_EACH_MODEL) * speed.import_seconds
    return alone + jobs / at_once + others
