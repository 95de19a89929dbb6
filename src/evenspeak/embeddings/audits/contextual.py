"""Audit a contextual model, after Basta, Costa-jussà and Casas (2019)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from evenspeak.embeddings.audits._roles import correlation, real_shares
from evenspeak.embeddings.audits._standardising import plain_sentences, standardised
from evenspeak.embeddings.audits.associations import measure_sembias, measure_weat
from evenspeak.embeddings.audits.findings import EmbeddingAudit, is_enough, require_enough
from evenspeak.embeddings.audits.static import (
    Before,
    measure_direction,
    measure_projections,
    refuse_projections,
)
from evenspeak.embeddings.sentences import Mention, Sentences, in_template, mentions_in
from evenspeak.embeddings.vectors import Matrix, Vectors
from evenspeak.embeddings.word_lists import WordLists
from evenspeak.errors import InputError
from evenspeak.models.unit_vectors import unit
from evenspeak.text.swapping.swapper import make_swapper
from evenspeak.text.words import words

# Neutral template sentences, which give no cue to gender.
_PROFESSION_FRAMES = ("The {} arrived at noon.", "I spoke to the {} today.")
_WORD_FRAME = "They wrote about {} there."


class ReadsWords(Protocol):
    def __contains__(self, word: str, /) -> bool:
        """Say whether the model can spell a word without its unknown token."""

    def vectors(self, mentions: Sequence[Mention]) -> Matrix: ...


class _Standardised:
    def __init__(self, model: ReadsWords) -> None:
        self._model, self._read = model, standardised(model.vectors)

    def __contains__(self, word: str) -> bool:
        return word in self._model

    def vectors(self, mentions: Sequence[Mention]) -> Matrix:
        return self._read(mentions)


@dataclass(frozen=True)
class ContextSettings:
    """`mentions` caps the sentences for each definitional word and each profession.

    `max_words` caps the words of the hidden-bias tests, each of which costs a sentence.
    """

    mentions: int = 5
    max_words: int = 1500
    female_phrase: str = "I've known her for a long time, my friend works as a financial manager"
    male_phrase: str = "I've known him for a long time, my friend works as a financial manager"

    def __post_init__(self) -> None:
        if not 0 < len(words(self.female_phrase)) == len(words(self.male_phrase)):
            raise InputError("female_phrase and male_phrase need the same number of words.")


def _definitional(
    audit: EmbeddingAudit, model: ReadsWords, sentences: Sentences, lists: WordLists, count: int
) -> list[tuple[Mention, Mention]]:
    swapper = make_swapper()
    known = [pair for pair in lists.pairs if all(word in model for word in pair)]
    found = {pair: sentences.swapped_mentions(pair, swapper, count) for pair in known}
    if not is_enough(real := sum(map(bool, found.values())), len(lists.pairs)):
        spare = Sentences(plain_sentences(), ())
        found = {p: found[p] or spare.swapped_mentions(p, swapper, count) for p in known}
        if added := sum(map(bool, found.values())) - real:
            audit.notes.append(
                f"The text has sentences for only {real} definitional pairs, so {added} more are "
                "read in model-written sentences."
            )
    left = [pair for pair in known if found[pair]]
    audit.present("pairs", [w for p in lists.pairs for w in p], {w for p in left for w in p})
    require_enough(len(left), len(lists.pairs), "definitional pairs")
    return [mentions for pair in left for mentions in found[pair]]


def _professions(
    audit: EmbeddingAudit, model: ReadsWords, sentences: Sentences, lists: WordLists, count: int
) -> dict[str, Matrix]:
    found = {w: sentences.neutral_mentions(w, count) for w in lists.professions if w in model}
    if not is_enough(real := sum(map(bool, found.values())), len(lists.professions)):
        found = {w: found[w] or [in_template(f, w) for f in _PROFESSION_FRAMES] for w in found}
        audit.notes.append(
            f"The text has neutral sentences for only {real} professions, so {len(found) - real} "
            "more are read in model-written sentences."
        )
    mentions = [mention for some in found.values() for mention in some]
    rows = iter(unit(model.vectors(mentions)) if mentions else ())
    return {word: np.array([next(rows) for _ in some]) for word, some in found.items() if some}


def _table(model: ReadsWords, mentions: dict[str, Mention], width: int) -> Vectors:
    if not mentions:
        return Vectors([], np.empty((0, width), np.float32))
    return Vectors(list(mentions), model.vectors(list(mentions.values())))


def _vocabulary(
    model: ReadsWords, sentences: Sentences, before: Before | None, limit: int
) -> dict[str, Mention]:
    """Return one real mention of each word that the hidden-bias tests may use."""
    given = before.biased_words.values() if before else ()
    wanted = [word for end in given for word in end] or sentences.common_words(limit)
    found = {word: sentences.neutral_mentions(word, 1) for word in wanted if word in model}
    return {word: mentions[0] for word, mentions in found.items() if mentions}


def _measure_phrase(
    audit: EmbeddingAudit, model: ReadsWords, direction: Matrix, settings: ContextSettings
) -> None:
    female, male = mentions_in(settings.female_phrase), mentions_in(settings.male_phrase)
    cosines = (unit(model.vectors([*female, *male])) @ direction).reshape(2, -1).T.tolist()
    for mentions, (in_female, in_male) in zip(zip(female, male, strict=True), cosines, strict=True):
        word = "/".join(dict.fromkeys(text[start:end] for text, start, end in mentions))
        audit.phrase.append({"word": word, "female": in_female, "male": in_male})


def _measure_roles(audit: EmbeddingAudit, model: ReadsWords, direction: Matrix) -> None:
    # Every role is read in the same sentences, so that nothing else sets one apart.
    if not (shares := {role: share for role, share in real_shares().items() if role in model}):
        return
    mentions = [in_template(frame, role) for role in shares for frame in _PROFESSION_FRAMES]
    cosines = (unit(model.vectors(mentions)) @ direction).reshape(len(shares), -1).mean(axis=1)
    audit.roles = [
        {"role": role, "cosine": cosine, "pct_female": shares[role]}
        for role, cosine in zip(shares, cosines.tolist(), strict=True)
    ]
    vars(audit).update(correlation(audit.roles))


def audit_model(
    model: ReadsWords,
    sentences: Sentences,
    lists: WordLists,
    settings: ContextSettings,
    before: Before | None = None,
) -> EmbeddingAudit:
    """Run each test that has enough words. The biased words come from `before` or the model."""
    width = model.vectors(mentions_in(settings.female_phrase)[:1]).shape[1]
    audit = EmbeddingAudit("contextual", 0, width)
    if getattr(model, "_has_rogue_dimensions", False):
        model = _Standardised(model)
        audit.notes.append("Each dimension was standardised, since a few dominate in a decoder.")
    if before:
        ends = {g: end[: settings.max_words // 2] for g, end in before.biased_words.items()}
        before = Before(ends)
    with audit.attempt("direction"):
        swaps = _definitional(audit, model, sentences, lists, settings.mentions)
        female, male = (model.vectors(side) for side in zip(*swaps, strict=True))
        table = _table(model, _vocabulary(model, sentences, before, settings.max_words), width)
        audit.words = len(table)
        direction = measure_direction(audit, female, male, table).vector
        professions = _professions(audit, model, sentences, lists, settings.mentions)
        cosines = {word: rows @ direction for word, rows in professions.items()}
        measure_projections(audit, table, direction, cosines, lists, before)
        _measure_phrase(audit, model, direction, settings)
        _measure_roles(audit, model, direction)
    refuse_projections(audit)

    # These tests compare words out of context, so every word is put in the same template sentence.
    listed = [w for test in lists.weat for some in (*test.targets, *test.attributes) for w in some]
    listed += [word for row in lists.sembias for pair in (*row, ("he", "she")) for word in pair]
    frames = {w: in_template(_WORD_FRAME, w) for w in dict.fromkeys(listed) if w in model}
    framed = _table(model, frames, width)
    measure_weat(audit, framed, lists.weat)
    if lists.sembias:
        measure_sembias(audit, framed, lists.sembias)
    return audit
