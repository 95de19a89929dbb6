"""Audit a model's last layer and its token embeddings, on the sentences of a study's corpus."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from evenspeak.corpus.dialogues import load_dialogues
from evenspeak.corpus.reading.reader import read_dialogues
from evenspeak.embeddings.audits.contextual import ContextSettings, audit_model
from evenspeak.embeddings.audits.findings import EmbeddingAudit
from evenspeak.embeddings.audits.static import Before
from evenspeak.embeddings.audits.tables import load_audits
from evenspeak.embeddings.encoders import Encoder, Layer
from evenspeak.embeddings.sentences import Sentences, _default_corpus
from evenspeak.embeddings.word_lists import WordLists

_VARIANTS = {"last": "last layer", "tokens": "token table"}


def audit_layers(
    encoder: Encoder,
    corpus: Path | None,
    lists: WordLists,
    settings: ContextSettings,
    base: Path | None,
) -> Iterator[tuple[str, EmbeddingAudit]]:
    """Yield an audit of each layer. The biased words come from `base`, the base model's audit."""
    dialogues = load_dialogues(corpus) if corpus else read_dialogues(_default_corpus())
    turns = (turn for dialogue in dialogues for turn in dialogue.turns)
    sentences = Sentences(turns, lists.gendered)
    rows = load_audits(base) if base else []
    chosen = {row["variant"]: Before(row["biased_words"]) for row in rows}
    for layer in get_args(Layer):
        encoder.layer, variant = layer, _VARIANTS[layer]
        yield variant, audit_model(encoder, sentences, lists, settings, chosen.get(variant))
