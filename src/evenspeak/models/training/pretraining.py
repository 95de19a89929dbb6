"""Make a base model from nothing: learn a vocabulary, draw weights, and train them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from evenspeak.models.byte_codec import ByteCodec
from evenspeak.models.checkpoint import write_record
from evenspeak.models.layers import Architecture
from evenspeak.models.transformer import Transformer
from evenspeak.storage.atomic import atomic_folder
from evenspeak.storage.tables import read_batches


def labels_of(table: Path) -> Iterator[str]:
    for batch in read_batches(table, ["label"]):
        yield from batch["label"].to_pylist()


def new_model(texts: Iterable[str], shape: Architecture, seed: int = 0) -> Transformer:
    """Return an untrained model, with a vocabulary learnt from `texts`."""
    codec = ByteCodec.learn(texts, shape.vocabulary, shape.lower_case)
    return Transformer(replace(shape, vocabulary=len(codec)), codec).initialise(seed)


def save_untrained(model: Transformer, checkpoint: Path) -> None:
    """Write a model where `finetune` can start from it."""
    with atomic_folder(checkpoint) as folder:
        model.save(folder)
        write_record(folder, {"family": "transformer"})
