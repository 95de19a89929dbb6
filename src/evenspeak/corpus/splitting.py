"""Split by dialogue, so that a dialogue and its copies are never in two splits."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyarrow as pa

from evenspeak.corpus.draws import draw
from evenspeak.errors import InputError
from evenspeak.io.tables import open_table, read_batches, write_batches

log = logging.getLogger(__name__)

# What the ids of a separate test corpus start with.
_TEST_PREFIX = "test-corpus:"


@dataclass(frozen=True)
class SplitSettings:
    """`test` is a share of all dialogues, and `valid` a share of the rest.

    A `test` of 0 means that the study has a test corpus, which is the whole test set. Dialogues
    whose ids agree up to the last `group_separator` go to one side.
    """

    test: float = 0.1
    valid: float = 0.2
    seed: int = 0
    group_separator: str | None = None


def _group_of(dialogue_id: str, separator: str | None) -> str:
    return dialogue_id.rsplit(separator, 1)[0] if separator else dialogue_id


def _is_tested(dialogue_id: str, settings: SplitSettings) -> bool:
    if not settings.test:
        return dialogue_id.startswith(_TEST_PREFIX)
    group = _group_of(dialogue_id, settings.group_separator)
    return draw(settings.seed, "test", group) < settings.test


def side_of(dialogue_id: str, source: str, origin: str, settings: SplitSettings) -> str | None:
    """Return `train`, `valid` or `test`; or None for a copy of a test dialogue."""
    if source != "positive" and _is_tested(dialogue_id, settings):
        # The test set holds only original dialogues, and is the same for every model.
        return "test" if origin == "original" else None
    group = _group_of(dialogue_id, None if source == "positive" else settings.group_separator)
    return "valid" if draw(settings.seed, "valid", group) < settings.valid else "train"


def _check_groups(human: Mapping[str | None, set[str]], separator: str) -> None:
    """Refuse a separator that groups nothing, or that leaves a side without a dialogue."""
    ids = {name for side in human.values() for name in side if not name.startswith(_TEST_PREFIX)}
    groups = {_group_of(name, separator) for name in ids}
    if ids and groups == ids:
        raise InputError(
            f"split.group_separator: no dialogue's id has '{separator}'. One is '{min(ids)}'. "
            "Correct the separator, or name the ids' column in `corpus.columns.dialogue`."
        )
    if alone := [name for name in ids if separator not in name]:
        log.warning(
            "split.group_separator: %d of %d ids lack '%s', such as '%s'. Each is split by itself.",
            *(len(alone), len(ids), separator, min(alone)),
        )
    if ids and (empty := [side for side in ("train", "valid", "test") if not human[side]]):
        raise InputError(
            f"The corpus has too few groups to split: its {len(ids)} dialogues are in "
            f"{len(groups)}, such as '{min(groups)}', and none falls in {' or '.join(empty)}. "
            "Under `split`, raise that share, change `seed`, or remove `group_separator`."
        )


def _rows_on(side: str, examples: Path, sides: list[str | None]) -> Iterator[pa.Table]:
    start = 0
    for batch in read_batches(examples):
        yield batch.filter(pa.array([s == side for s in sides[start : start + len(batch)]]))
        start += len(batch)


def split_examples(examples: Path, outputs: Mapping[str, Path], settings: SplitSettings) -> None:
    """Write the examples of each split in `outputs` to its table."""
    cached_side = cache(side_of)
    sides: list[str | None] = []
    human: dict[str | None, set[str]] = {side: set() for side in ("train", "valid", "test")}
    for batch in read_batches(examples, ["dialogue_id", "source", "origin"]):
        for dialogue_id, source, origin in zip(*batch.to_pydict().values(), strict=True):
            sides.append(cached_side(dialogue_id, source, origin, settings))
            if origin == "original":
                human[sides[-1]].add(dialogue_id)
    if settings.group_separator:
        _check_groups(human, settings.group_separator)
    if empty := [side for side in outputs if not human[side]]:
        raise InputError(
            f"The corpus is too small to split: it has {sum(map(len, human.values()))} dialogues "
            f"of two or more turns to fine-tune on, and none falls in {' or '.join(empty)}. "
            "Add dialogues (a hundred or more is advisable), check that `corpus.columns.dialogue` "
            "names the column that tells them apart, or change `split`."
        )
    schema = open_table(examples).schema_arrow
    for side, path in outputs.items():
        write_batches(path, schema, _rows_on(side, examples, sides))
