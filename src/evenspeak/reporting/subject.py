"""The corpus, lexicon, seeds and models that a figure, table or page shows, and notes on them."""

from dataclasses import dataclass, field, replace
from typing import Self

from evenspeak.evaluation._metrics import GOLD, TEST_AND_SWAPPED
from evenspeak.reporting.names import GOLD_LABEL, plain_remedies

STAND_IN_NOTE = "The positive data is a stand-in: a slice of the corpus rich in female words."
_THINNING_NOTE = (
    "Thinning drops some exchanges whose reply has no gendered word, so gendered words are more "
    "common here than in the corpus itself."
)


@dataclass(frozen=True)
class Subject:
    """`labels` maps the models to show, in order, to their printed names.

    `control` lists the models with control tokens. `stand_in` lists those trained on a stand-in for
    positive data, and is None if the study has none. Turns were cut to `max_turn_words` words.
    `thinning` is the config's, or None if every example is kept. `remedies` has each model's keys.
    `tested_swapped` lists the models that also answered the swapped copies of the test examples.
    """

    corpus: str
    lexicon: str
    seeds: tuple[int, ...]
    labels: dict[str, str]
    stand_in: tuple[str, ...] | None = None
    control: tuple[str, ...] = ()
    split: str = "test"
    max_turn_words: int | None = None
    thinning: dict[str, float] | None = None
    remedies: dict[str, tuple[str, ...]] = field(default_factory=dict)
    tested_swapped: tuple[str, ...] = ()

    @property
    def models(self) -> list[str]:
        return list(self.labels)

    def only(self, model: str) -> Self:
        """Return the subject of a document about one model."""
        return replace(
            self,
            labels={model: self.labels[model]},
            stand_in=(model,) if model in (self.stand_in or ()) else None,
            control=(model,) if model in self.control else (),
        )

    def _as_in_the_paper(self) -> Self:
        """Return the subject of Figures 1-5 and Tables 2-5, which alone count swapped copies."""
        return replace(self, split=TEST_AND_SWAPPED) if self.tested_swapped else self

    def label(self, model: str) -> str:
        if model == GOLD:
            return GOLD_LABEL
        return self.labels.get(model, model) + ("†" if model in (self.stand_in or ()) else "")

    def described(self, model: str) -> str:
        """Return a model's label with what was done to it, in plain words."""
        if model not in self.remedies:
            return self.label(model)
        return f"{self.label(model)} ({plain_remedies(self.remedies[model])})"

    def data_note(self) -> str:
        """Say how the data differs from the corpus, and from real positive data."""
        notes = [_THINNING_NOTE] if self.thinning else []
        if self.stand_in is not None:
            notes.append(f"{'† ' if self.stand_in else ''}{STAND_IN_NOTE}")
        return " ".join(notes)

    def provenance(self, split: str | None = None) -> str:
        seeds = f"Seed{'s' if len(self.seeds) > 1 else ''}: {', '.join(map(str, self.seeds))}."
        split = split or self.split
        if split == TEST_AND_SWAPPED:
            models = ", ".join(map(self.label, self.tested_swapped))
            split = (
                f"test, with its swapped copy added for {models}. The ground truth, the counts of "
                "examples and the floors of F1 are those of the originals"
            )
        facts = f"Corpus: {self.corpus}. Lexicon: {self.lexicon}. Split: {split}. {seeds}"
        return f"{facts} {self.data_note()}".rstrip()

    def control_note(self) -> str:
        told = ", ".join(map(self.label, self.control))
        return f"Told the human reply's bin by a control token: {told}." if told else ""

    def interval_note(self) -> str:
        seeds = " and seeds" if len(self.seeds) > 1 else "; one seed, so training noise is left out"
        return f"95% intervals from a bootstrap over dialogues{seeds}."
