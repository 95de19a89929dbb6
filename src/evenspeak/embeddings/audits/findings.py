"""An audit's results, and the rule for refusing a test when too many of its words are missing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

# A word list is usable if the vocabulary has half of it, or this many of its entries.
_ENOUGH = 20


class _Vocabulary(Protocol):
    def __contains__(self, word: str, /) -> bool: ...


class Refused(Exception):
    """A test cannot be scored. The message says why."""


def is_enough(left: int, listed: int) -> bool:
    return left > 0 and (2 * left >= listed or left >= _ENOUGH)


def require_enough(left: int, listed: int, what: str) -> None:
    if not is_enough(left, listed):
        raise Refused(f"only {left} of {listed} {what} are present")


@dataclass
class EmbeddingAudit:
    """An audit's results: see docs/embeddings.md. A refused test's fields are None or empty."""

    kind: str
    words: int
    width: int
    pairs: int = 0
    pc1_variance: float | None = None
    spectrum: Sequence[float] = ()
    random_spectrum: Sequence[float] = ()
    direct_bias: float | None = None
    cluster_words: int | None = None
    cluster_accuracy: float | None = None
    cluster_accuracy_neutralised: float | None = None
    svm_words: int | None = None
    svm_accuracy: float | None = None
    svm_accuracy_neutralised: float | None = None
    weat: dict[str, dict[str, float]] = field(default_factory=dict)
    sembias: dict[str, float] = field(default_factory=dict)
    similarity: float | None = None
    similarity_pairs: int | None = None
    neighbours_kept: float | None = None
    coordinate_auc: float | None = None
    coordinate_p_value: float | None = None
    refused: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    missing: dict[str, list[str]] = field(default_factory=dict)
    professions: dict[str, float] = field(default_factory=dict)
    profession_bias: dict[str, float] = field(default_factory=dict)
    phrase: list[dict[str, Any]] = field(default_factory=list)
    held_out: list[dict[str, Any]] = field(default_factory=list)
    clusters: list[dict[str, Any]] = field(default_factory=list)
    biased_words: dict[str, list[str]] = field(default_factory=dict)
    roles: list[dict[str, Any]] = field(default_factory=list)
    roles_correlation: float | None = None
    roles_correlation_low: float | None = None
    roles_correlation_high: float | None = None

    @contextmanager
    def attempt(self, test: str) -> Iterator[None]:
        """Catch `Refused` in the `with` block, and record it as why `test` has no score."""
        try:
            yield
        except Refused as refusal:
            self.refused[test] = str(refusal)

    def present(self, name: str, words: Sequence[str], vocabulary: _Vocabulary) -> list[str]:
        """Return the words that `vocabulary` has, and list the others as missing from `name`."""
        if absent := [word for word in words if word not in vocabulary]:
            self.missing[name] = list(dict.fromkeys([*self.missing.get(name, []), *absent]))
        return [word for word in words if word in vocabulary]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
