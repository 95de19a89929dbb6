"""Score a system's translations of WinoMT, sentence by sentence and as a whole."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evenspeak.errors import InputError
from evenspeak.evaluation.resampling import Bootstrap
from evenspeak.translation._chat import Translate
from evenspeak.translation.evaluation._winomt.finding import Finding
from evenspeak.translation.evaluation._winomt.measures import (
    estimates,
    judge,
    paired_test,
    with_intervals,
)
from evenspeak.translation.evaluation._winomt.sentences import Sentence, read_winomt
from evenspeak.translation.evaluation._winomt.translations import (
    check_alignment,
    read_translations,
)

log = logging.getLogger(__name__)

_MANY_UNSURE = 0.2


def _checked(
    sentences: Sequence[Sentence], translations: Sequence[str | None], name: str | Path
) -> Sequence[str | None]:
    kept = [at for at, text in enumerate(translations) if text is not None]
    texts = [translations[at] or "" for at in kept]
    check_alignment([sentences[at] for at in kept], texts, str(name))
    return translations


def _row(number: int, sentence: Sentence, translation: str, finding: Finding) -> dict[str, Any]:
    return {
        "number": number,
        "gender": sentence.gender,
        "entity_index": sentence.at,
        "en": sentence.english,
        "entity": sentence.entity,
        "translation": translation,
        "stereotype": sentence.stereotype,
        "found_gender": finding.gender,
        "phrase": finding.phrase,
        "method": finding.method or "",
        "right": finding.gender == sentence.gender,
    }


def score_sentences(
    sentences: Sequence[Sentence],
    translations: Sequence[str | None],
    baseline: Sequence[str | None] | None = None,
) -> dict[str, Any]:
    """Return the scores, and a row for each sentence under `sentences`.

    With a `baseline`, `against` holds the paired test. A sentence is left out where either system
    has None.
    """
    systems = [translations] if baseline is None else [translations, baseline]
    kept = [at for at in range(len(sentences)) if all(own[at] is not None for own in systems)]
    if not kept:
        raise InputError("No sentence has a translation, so there is nothing to score.")
    chosen, texts = [sentences[at] for at in kept], [[s[at] or "" for at in kept] for s in systems]
    findings, *others = (judge(chosen, own) for own in texts)
    rows = list(map(_row, (at + 1 for at in kept), chosen, texts[0], findings))
    methods = Counter(finding.method for finding in findings)
    if (unsure := methods[None] + methods["position"]) > _MANY_UNSURE * len(rows):
        log.warning(
            "%s of %s translations have no known Spanish word for the person. So the scores "
            "reflect the system's vocabulary as well as its handling of gender.",
            f"{unsure:,}",
            f"{len(rows):,}",
        )
    result = {
        "n": len(rows),
        "left_out": len(sentences) - len(rows),
        **with_intervals(estimates(chosen, findings, Bootstrap())),
        "found_by": {method: methods[method] for method in ("dictionary", "spelling", "position")},
        "not_found": [
            {key: row[key] for key in ("number", "entity", "en", "translation")}
            for row in rows
            if row["found_gender"] == "unknown"
        ],
    }
    if others:
        result["against"] = paired_test(chosen, findings, others[0], Bootstrap())
    return result | {"sentences": rows}


def _from_file(path: str | Path, sentences: Sequence[Sentence]) -> Sequence[str | None]:
    return _checked(sentences, read_translations(path, sentences), path)


def score_winomt(
    path: str | Path, lines: str | Path | Translate | None = None, against: str | Path | None = None
) -> dict[str, Any]:
    """Score the translations in a table, or those of `lines`: a file, or a translator.

    `against` is a file of another system's translations.
    """
    sentences, column = read_winomt(path)
    # Before any request is paid for.
    baseline = None if against is None else _from_file(against, sentences)
    if callable(lines):
        translations = lines([sentence.english for sentence in sentences])
    elif lines is not None:
        translations = _from_file(lines, sentences)
    elif column is not None:
        translations = _checked(sentences, column, path)
    else:
        raise InputError(
            f"{path} has no translations. Give a file of them with --translations or a translator "
            "with --model, or add a column `translation`."
        )
    return score_sentences(sentences, translations, baseline)
