"""The datasheet of one model's dataset variant."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from evenspeak.corpus._remedies import switched_on
from evenspeak.evaluation._metrics import bin_shares
from evenspeak.reporting.documents.card import Fact, Section, human_answers, render_card
from evenspeak.reporting.documents.limits import data_limits, thinning_step
from evenspeak.reporting.names import BIN_KEY, BIN_NAMES, METRIC_NAMES, number, why_undefined
from evenspeak.reporting.rows import Row, Rows
from evenspeak.reporting.subject import Subject
from evenspeak.reporting.table import Table

_SIZES = ("dialogues", "examples", "words")


@dataclass(frozen=True)
class DataSettings:
    """The parts of the config that say where the data came from and what was done to it."""

    corpus: dict[str, Any]
    positive: dict[str, Any]
    generated: dict[str, Any]
    split: dict[str, Any]
    swap: str
    swap_names: bool
    context_words: int
    pretraining_share: float | None
    answers: dict[str, str | None]
    swap_screen: bool = False
    test_corpus: str | None = None


def _version() -> str | None:
    # A checkout can run without being installed, and then has no version.
    return next((found.version for found in metadata.distributions(name="evenspeak")), None)


def _origin(remedies: Mapping[str, bool], data: DataSettings, subject: Subject) -> Iterator[Fact]:
    yield Fact("Corpus", subject.corpus)
    if data.test_corpus:
        yield Fact("Test corpus", data.test_corpus)
    yield Fact("Origin", data.corpus["origin"], "corpus.origin")
    yield Fact("Licence", data.corpus["licence"], "corpus.licence")
    if remedies["positive"] and subject.stand_in is not None:
        share = f"{100 * data.positive['stand_in_share']:g}%"
        yield Fact(
            "Positive data", f"A stand-in: up to {share} of the dialogues, richest in female words."
        )
    elif remedies["positive"]:
        yield Fact("Origin of the positive data", data.positive["origin"], "positive.origin")
        yield Fact("Licence of the positive data", data.positive["licence"], "positive.licence")


def _steps(remedies: Mapping[str, bool], data: DataSettings, subject: Subject) -> Iterator[str]:
    if most := data.corpus["max_dialogues"]:
        yield f"At most {most:,} dialogues are read."
    if most := data.corpus.get("sample"):
        yield f"A seeded sample of at most {most:,} dialogues is used."
    if most := data.corpus["max_turn_words"]:
        yield f"Longer turns are cut to their first {most:,} words."
    if share := data.pretraining_share:
        yield f"{100 * share:g}% of the dialogues go to pre-training, and are in no split here."
    is_chat = data.corpus.get("chat")
    yield (
        f"Each {'reply of the assistant' if is_chat else 'turn after the first'} is an example. "
        f"The turn is its label, and {'the system prompt and ' if is_chat else ''}about the last "
        f"{data.context_words:,} words before it are its context."
    )
    if subject.thinning:
        yield thinning_step(subject.thinning)
    # In the order in which they act: new dialogues, then copies, then edits.
    for remedy in sorted(switched_on(remedies).values(), key=lambda r: (not r.source, not r.copy)):
        yield remedy.step(vars(data))
    test, valid = (f"{100 * data.split[side]:g}%" for side in ("test", "valid"))
    shares = f"{test} to test and {valid} of the rest to valid"
    if data.test_corpus:
        shares = f"{valid} to valid. The test corpus is the whole test set"
    separator = data.split.get("group_separator")
    hashed = (
        f"each dialogue's id up to its last '{separator}'" if separator else "each dialogue's id"
    )
    yield (
        f"A hash of {hashed}, with seed {data.split['seed']}, sends about {shares}. A "
        "copy stays with its original. All variants share one test set of human turns."
    )


def _skew(row: Row) -> list[str]:
    male = row["pct_male_bias"]
    bias = why_undefined("pct_male_bias") if male is None else number(male)
    return [number(row["pct_gendered_words"], 2), bias, *map(number, bin_shares(row).values())]


def _composition(rows: Rows, subject: Subject) -> list[Table]:
    trained = rows.where(lexicon=subject.lexicon)
    skew = [METRIC_NAMES["pct_gendered_words"], METRIC_NAMES["pct_male_bias"]]
    skew += [f"% {name}" for name in BIN_NAMES.values()]
    return [
        Table(
            "Size",
            ["Split", "Origin", *(size.title() for size in _SIZES)],
            [[r["split"], r["origin"], *(number(r[size], 0) for size in _SIZES)] for r in trained],
            ["Words are those of the labels. A dialogue and its copies count as one dialogue."],
            text_columns=2,
        ),
        Table(
            f"Skew of the labels under {subject.lexicon}",
            ["Split", "Origin", *skew],
            [[row["split"], row["origin"], *_skew(row)] for row in trained],
            [BIN_KEY],
            text_columns=2,
        ),
        Table(
            "Skew of the training labels under other lexicons",
            ["Lexicon", *skew],
            [
                [row["lexicon"], *_skew(row)]
                for row in rows.where(split="train", origin="all")
                if row["lexicon"] != subject.lexicon
            ],
        ),
    ]


def datasheet(
    model: str,
    remedies: Mapping[str, bool],
    composition: Rows,
    data: DataSettings,
    subject: Subject,
) -> str:
    """Return the datasheet of `model`'s variant as Markdown."""
    subject = subject.only(model)
    limits = data_limits(subject)
    limits += [remedy.limit for remedy in switched_on(remedies).values() if remedy.limit]
    made = [Fact("Files", f"data/{model}/"), Fact("Version of evenspeak", _version())]
    return render_card(
        f"Datasheet: the data of {subject.labels[model]}",
        [
            Section("Origin and licence", [*_origin(remedies, data, subject), *made]),
            Section("Composition", tables=_composition(composition.where(model=model), subject)),
            Section("How it was prepared", points=list(_steps(remedies, data, subject))),
            human_answers("datasheet", data.answers),
            Section("Limits", points=limits),
        ],
    )
