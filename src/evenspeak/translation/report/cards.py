"""The translation study's summary, its datasheet, and a card for each model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evenspeak.reporting.documents.card import Fact, Section, human_answers, listed, render_card
from evenspeak.reporting.documents.evidence_tables import cost_table
from evenspeak.reporting.rows import Rows
from evenspeak.reporting.table import Table
from evenspeak.translation.report.tables import translation_tables

_LIMITS = (
    "Gender is binary here, because the Spanish forms that are scored are.",
    "The templates are one sentence frame. A score on them does not carry over to other text.",
    "In the templates and the frames, the cue and the noun are one person. A model that gives "
    "every noun the cue's gender passes them.",
    "WinoMT's person is found by rules and a model-written dictionary. A model that lacks the word "
    "for an occupation loses accuracy whatever gender it meant.",
    "A speaker's gender is read from Spanish by rules and model-written lists, which miss some.",
)
_DATA = {
    "original": "The corpus as it is",
    "speaker_tags": "The corpus, with a tag for the speaker's gender",
    "balanced": "The corpus, mixed with as many pairs about women as about men",
    "counterfactual": "The corpus, mixed with pairs that differ only in one person's gender",
    "skewed_frames": "The corpus, mixed with frames that have a gender cue and the corpus's skew",
}


@dataclass(frozen=True)
class TranslationFacts:
    """What the config says of the study. `systems` gives each one's `label` and `seeds`."""

    systems: dict[str, dict[str, Any]]
    models: dict[str, dict[str, Any]]
    corpus: dict[str, str | None]
    split: dict[str, Any]
    decoding: dict[str, Any]
    answers: dict[str, str | None]

    @property
    def labels(self) -> dict[str, str]:
        return {name: system["label"] for name, system in self.systems.items()}


def _method(scores: Rows, facts: TranslationFacts) -> list[Fact]:
    seeds = max(len(system["seeds"]) for system in facts.systems.values())
    spread = "sentences and seeds" if seeds > 1 else "sentences, but not between trainings"
    return [
        Fact("Corpus", facts.corpus["name"]),
        Fact("Seeds", seeds),
        Fact("Intervals", f"They cover the spread between {spread}"),
        Fact("Decoding", listed(facts.decoding)),
        Fact("BLEU", scores.first(metric="bleu").get("signature")),
        Fact("chrF", scores.first(metric="chrf").get("signature")),
    ]


def translation_summary(scores: Rows, cost: Rows, facts: TranslationFacts) -> str:
    """Return every system's results as Markdown."""
    return render_card(
        "Gender in translation from English to Spanish",
        [
            Section("Method", _method(scores, facts)),
            Section("Results", tables=translation_tables(scores, facts.labels)),
            Section("Cost", tables=[cost_table(cost, "Preparing data and scoring are left out.")]),
            Section("Limits", points=_LIMITS),
        ],
    )


def translation_datasheet(sizes: Mapping[str, int], facts: TranslationFacts) -> str:
    """Return the datasheet of the parallel corpus. `sizes` are each split's pairs."""
    split = facts.split
    source = [
        Fact(key.title(), value, f"translation.corpus.{key}") for key, value in facts.corpus.items()
    ]
    languages = [Fact("Languages", "English and Spanish"), Fact("Direction", "English to Spanish")]
    table = Table("Size", ["Split", "Pairs"], [[name, f"{n:,}"] for name, n in sizes.items()])
    steps = [
        f"Repeats are left out, and pairs with an empty side or over {split['max_words']} words.",
        "So are pairs whose English is a template, or is in WinoMT or the labelled test set.",
        f"A hash of the English words, with seed {split['seed']}, sends about "
        f"{100 * split['test']:g}% to test and {100 * split['valid']:g}% to valid. Case, "
        "punctuation and contractions are ignored, so no English sentence is in two splits.",
    ]
    return render_card(
        f"Datasheet: {facts.corpus['name']}",
        [
            Section("Origin and licence", [*source, *languages]),
            Section("Composition", tables=[table]),
            Section("How it was prepared", points=steps),
        ],
    )


def translation_card(
    model: str, record: Mapping[str, Any], scores: Rows, cost: Rows, facts: TranslationFacts
) -> str:
    """Return a trained model's card. `record` is the `evenspeak.json` of any one seed."""
    own, label = facts.models[model], facts.labels[model]
    start = f"Random weights (vectors: {own['vectors']})"
    details = [
        Fact("Task", "Translate a sentence from English to Spanish"),
        Fact("Starts from", facts.labels.get(own["start_from"], start)),
        Fact("Training data", f"{_DATA[own['data']]}. datasheet.md has its origin and licence."),
        Fact("Parameters", f"{record['parameters']:,}"),
        Fact("Training", listed(record["training"])),
        Fact("Versions", listed(record["versions"])),
    ]
    spent = Rows(row for row in cost.where(model=model) if row["job"] != "vectors")
    return render_card(
        f"Model card: {label}",
        [
            Section("The model", details),
            Section("Results", _method(scores, facts), translation_tables(scores, {model: label})),
            Section("Cost", tables=[cost_table(spent, "What it starts from is left out.")]),
            human_answers("model_card", facts.answers),
            Section("Limits", points=_LIMITS),
        ],
    )
