"""What `evenspeak embeddings` does, apart from its flags and printing."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from evenspeak.corpus.reading.reader import read_dialogues
from evenspeak.embeddings.audits.contextual import ContextSettings, audit_model
from evenspeak.embeddings.audits.findings import EmbeddingAudit
from evenspeak.embeddings.audits.remedies import debias_in_place
from evenspeak.embeddings.audits.static import Before, audit_vectors, before_remedy
from evenspeak.embeddings.files.vector_files import read_vectors, write_vectors
from evenspeak.embeddings.sentences import Sentences, _default_corpus
from evenspeak.embeddings.word_lists import WordLists
from evenspeak.errors import InputError

log = logging.getLogger(__name__)

_VECTOR_SUFFIXES = (".bin", ".txt", ".vec", ".gz", ".bz2", ".xz", ".glove", ".w2v")


def is_model(source: str) -> bool:
    """Tell a model's folder or name from a file of vectors, even a file that is not there."""
    path = Path(source).expanduser()
    if path.exists() or source == "-":
        return path.is_dir()
    return path.suffix.lower() not in _VECTOR_SUFFIXES and not source.startswith((".", "/", "~"))


def _turns(corpus: str | Path) -> Iterator[str]:
    return (turn for dialogue in read_dialogues(corpus) for turn in dialogue.turns)


@dataclass
class Auditor:
    """Audits files of vectors and models. `corpus` gives a model's sentences: ChitChat if None."""

    lists: WordLists
    corpus: str | None = None
    settings: ContextSettings = field(default_factory=ContextSettings)
    trust_remote_code: bool = False

    @cached_property
    def _sentences(self) -> Sentences:
        return Sentences(_turns(self.corpus or _default_corpus()), self.lists.gendered)

    def audit(self, source: str, before: Before | None = None) -> EmbeddingAudit:
        if not is_model(source):
            return audit_vectors(read_vectors(source)[0], self.lists, before)
        # Only a model needs torch.
        from evenspeak.embeddings.encoders import load_encoder

        place = Path(source).expanduser() if source.startswith("~") else source
        encoder = load_encoder(place, self.trust_remote_code)
        return audit_model(encoder, self._sentences, self.lists, self.settings, before)

    def before(self, source: str) -> Before:
        """Return what an audit of a debiased version needs to know of the original, `source`."""
        if is_model(source):
            return Before(self.audit(source).biased_words)
        vectors, _ = read_vectors(source)
        return before_remedy(vectors, audit_vectors(vectors, self.lists))


def debias_file(source: str, output: Path, lists: WordLists) -> dict[str, EmbeddingAudit]:
    """Write hard-debiased vectors in the format of `source`. Return the audits before and after."""
    if Path(source).expanduser().is_dir():
        raise InputError(f"{source} is a folder, and only a file of vectors can be debiased.")
    vectors, format = read_vectors(source)
    before = audit_vectors(vectors, lists)
    try:
        after = debias_in_place(vectors, lists, before)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    if reason := before.refused.get("direction"):
        log.warning("The gender direction is unsure: %s. Give others with --pairs.", reason)
    write_vectors(output, vectors, format)
    return {"before": before, "after": after}
