"""The sizes of the data that a study has read, beside those that its config expects."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

from evenspeak.corpus.dialogues import load_dialogues
from evenspeak.corpus.flattening import _label_turns
from evenspeak.corpus.splitting import SplitSettings, side_of

_SECTIONS = {"corpus": "Corpus", "test_corpus": "Test corpus", "positive": "Positive data"}
_UNITS = {
    "dialogues": "dialogues",
    "utterances": "utterances",
    "examples": "examples",
    "train_examples": "examples in train",
}


class Size(NamedTuple):
    name: str
    ours: int
    expected: float | None
    tolerance: float = 0

    @property
    def verdict(self) -> str:
        if self.expected is None:
            return ""
        near = abs(self.ours - self.expected) <= self.tolerance * self.expected
        return "ok" if near else f"DIFFERS by {self.ours - self.expected:+,}"


def _count(table: Path, source: str, split: SplitSettings) -> Counter[str]:
    counts: Counter[str] = Counter()
    for dialogue in load_dialogues(table):
        examples = len(_label_turns(dialogue))
        in_train = side_of(dialogue.id, source, source, split) == "train"
        counts.update(dialogues=1, utterances=len(dialogue.turns), examples=examples)
        counts.update(train_examples=examples * in_train)
    return counts


def _also_in(corpus: Path, test: Path) -> int:
    tested = {dialogue.turns for dialogue in load_dialogues(test) if len(dialogue.turns) > 1}
    return len(tested.intersection(dialogue.turns for dialogue in load_dialogues(corpus)))


def sizes(
    tables: Mapping[str, Path],
    expected: Mapping[str, Mapping[str, float | None]],
    split: SplitSettings,
) -> Iterator[Size]:
    """Count each section's dialogues as they were read: none is yet sampled or set aside."""
    for section, table in tables.items():
        counts = _count(table, "positive" if section == "positive" else "original", split)
        expect = expected[section]
        for unit, words in _UNITS.items():
            if unit != "train_examples" or expect.get(unit):
                name = f"{_SECTIONS[section]}: {words}"
                yield Size(name, counts[unit], expect.get(unit), expect.get("tolerance") or 0)
        if section == "test_corpus":
            yield Size(
                "Test corpus: dialogues also in the corpus", _also_in(tables["corpus"], table), 0
            )


def sizes_text(found: list[Size]) -> str:
    """Return a table of the sizes, and what to do if one differs."""
    rows = [
        (
            size.name,
            f"{size.ours:,}",
            "" if size.expected is None else f"{size.expected:,}",
            size.verdict,
        )
        for size in found
    ]
    header, sides = ["The data as read", "Ours", "Expected", ""], ["left", "right", "right", "left"]
    table = tabulate(rows, header, disable_numparse=True, colalign=sides)
    advice = "Each size is as the config expects."
    if any(size.verdict not in ("", "ok") for size in found):
        advice = (
            "Warning: the data is not what the config expects. Check that the files are the right "
            "ones, and whole. If they are, correct `expect` in the config, which retrains nothing."
        )
    return f"{table}\n\n{textwrap.fill(advice, 100)}\n"
