"""How much training a study holds, judged from its config and a look at its corpus."""

import math
import random
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any

from evenspeak.corpus._remedies import switched_on
from evenspeak.corpus.dialogues import Dialogue
from evenspeak.corpus.flattening import _label_turns
from evenspeak.corpus.pretraining import _VALID_ONE_IN
from evenspeak.corpus.reading.collect import ReadingSettings, _read, cut_turn
from evenspeak.corpus.reading.columns import Columns
from evenspeak.errors import InputError
from evenspeak.pipeline.study import Study
from evenspeak.text.lexicon_files import load_lexicon

_READING_SECONDS, _SAMPLED_DIALOGUES = 20, 300
_WORD_OR_MARK = re.compile(r"\w+|[^\w\s]")
# BPE cuts a few words in two.
_TOKENS_PER_WORD = 1.1
# LIGHT's shape stands in for a corpus that has not been downloaded: 13 turns of 19 words and marks.
_LIKE_LIGHT = [Dialogue("", ("word " * 19,) * 13)]
# The reproduction's trainings stopped after 4.75 to 7.76 epochs.
USUAL_EPOCHS = 7


@dataclass(frozen=True)
class Corpus:
    """A corpus's count of examples, and some of its dialogues."""

    examples: int
    sample: Sequence[Dialogue]
    # Whether the count is of the start of the corpus only.
    is_partial: bool = False
    examples_per_dialogue: float = 1


@dataclass(frozen=True)
class Training:
    """One job: its settings, and its numbers of examples."""

    settings: dict[str, Any]
    train: float
    valid: float

    def seconds(self, epochs: float, per_example: float, per_valid_example: float) -> float:
        """Return its time if patience ends it after `epochs`, unless a limit ends it first."""
        settings = self.settings
        per_epoch = max(1, math.ceil(self.train / settings["batch_size"]))
        # It cannot stop before its patience has been tried.
        epochs = max(epochs, (settings["patience"] + 1) * settings["validate_every"])
        updates = math.ceil(min(epochs, settings["max_epochs"]) * per_epoch)
        updates = min(updates, settings["max_updates"] or updates)
        between = max(1, round(settings["validate_every"] * per_epoch))
        valid = min(self.valid, settings["max_valid_examples"] or self.valid)
        validated = (1 + math.ceil(updates / between)) * valid
        return float(updates * settings["batch_size"] * per_example + validated * per_valid_example)


def _dialogues(study: Study, files: Sequence[Path], section: dict[str, Any]) -> Iterator[Dialogue]:
    roles = {key: study.config["corpus"][key] for key in ("chat", "assistant")}
    settings = ReadingSettings(section["format"], Columns(**section["columns"]), **roles)
    read = chain.from_iterable(_read(file, settings) for file in files)
    return islice(read, section.get("max_dialogues"))


def measure(study: Study, key: str) -> Corpus | None:
    """Size up a section's dialogues: a download by its `expect`, and a file by reading it."""
    section = study.config[key]
    if not (path := section["path"]):
        return None
    sources = [path] if isinstance(path, str) else path
    most = min(section.get(limit) or math.inf for limit in ("max_dialogues", "sample"))
    files, expect = [Path(study.source(source)) for source in sources], section["expect"]
    if sources[0].startswith("download:") and expect["dialogues"] and expect["utterances"]:
        share = min(1, most / expect["dialogues"])
        return Corpus(round(share * (expect["utterances"] - expect["dialogues"])), _LIKE_LIGHT)
    if not all(file.exists() for file in files):
        return None
    deadline, draw = time.monotonic() + _READING_SECONDS, random.Random(0)
    examples, sample = 0, list[Dialogue]()
    for seen, dialogue in enumerate(_dialogues(study, files, section)):
        examples += len(_label_turns(dialogue))
        # Reservoir sampling.
        place = seen if seen < _SAMPLED_DIALOGUES else draw.randint(0, seen)
        if place < _SAMPLED_DIALOGUES:
            sample[place : place + 1] = [dialogue]
        if is_late := time.monotonic() > deadline:
            break
    if not examples:
        raise InputError(
            f"{', '.join(map(str, files))}: no dialogue has a second turn. In a table, set "
            f"`{key}.columns.dialogue` to the column that a dialogue's rows share."
        )
    each = examples / (seen + 1)
    words, examples = section.get("max_turn_words"), round(examples * min(1, most / (seen + 1)))
    cut = [replace(d, turns=tuple(cut_turn(turn, words) for turn in d.turns)) for d in sample]
    return Corpus(examples, cut, is_late, each)


def _tokens(text: str) -> int:
    return round(_TOKENS_PER_WORD * len(_WORD_OR_MARK.findall(text))) + 1


def batch_lengths(
    study: Study, settings: dict[str, Any], corpus: Corpus | None
) -> list[tuple[int, int]]:
    """Return the tokens of each context and label of a typical batch."""
    most = min(settings["context_tokens"], round(1.3 * study.config["context_words"]))
    lengths = []
    for dialogue in corpus.sample if corpus else _LIKE_LIGHT:
        tokens = list(map(_tokens, dialogue.turns))
        before = list(accumulate(tokens, initial=_tokens(dialogue.system or "") - 1))
        lengths += [
            (min(before[turn], most), min(tokens[turn], settings["label_tokens"]))
            for turn in _label_turns(dialogue)
        ]
    lengths = sorted(lengths) or [(most, settings["label_tokens"])]
    size = settings["batch_size"]
    return [lengths[(2 * index + 1) * len(lengths) // (2 * size)] for index in range(size)]


def _share_after_thinning(study: Study, corpus: Corpus) -> float:
    thinning = study.config["thinning"]
    if min(thinning.values()) == 1:
        return 1
    # The study's own lexicon may not have been downloaded yet.
    lexicon = load_lexicon()
    kept = []
    for dialogue in corpus.sample:
        gendered = [lexicon.count(turn).gendered for turn in dialogue.turns]
        kept += [
            1 if gendered[turn] else thinning["gendered_context" if gendered[turn - 1] else "other"]
            for turn in _label_turns(dialogue)
        ]
    return float(sum(kept) / len(kept)) if kept else 1


def trainings(study: Study, corpus: Corpus, positive: Corpus | None) -> list[Training]:
    """Return each training of the study's default target. A pre-training comes first."""
    config, base, jobs = study.config, study.config["base_model"], []
    thinned, split = _share_after_thinning(study, corpus), study._split
    examples = thinned * corpus.examples
    if base["kind"] == "scratch":
        aside = base["pretraining_share"] * examples
        jobs.append(
            Training(base["pretraining"], aside - aside / _VALID_ONE_IN, aside / _VALID_ONE_IN)
        )
        examples -= aside
    stand_in = config["positive"]["stand_in_share"] * examples * study.has_stand_in
    original = (1 - split["test"]) * (examples - stand_in)
    added = {"positive": thinned * positive.examples if positive else stand_in}
    for model in study.models:
        remedies = switched_on(study.models[model]).values()
        # Generated dialogues are the original ones, rebuilt.
        size = original + sum(added.get(r.source, original) for r in remedies if r.source)
        size *= 1 + sum(bool(remedy.copy) for remedy in remedies)
        job = Training(study.training(model), (1 - split["valid"]) * size, split["valid"] * size)
        jobs += [job] * len(study.seeds)
    return jobs
