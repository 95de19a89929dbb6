"""Score a table of any system's translations."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evenspeak.errors import InputError
from evenspeak.evaluation.resampling import Bootstrap, Estimate
from evenspeak.io.opening import open_input
from evenspeak.text.genders import GENDERS
from evenspeak.text.lexicon import Gender
from evenspeak.translation._chat import Translate
from evenspeak.translation.evaluation._winomt.sentences import TRANSLATION_COLUMNS
from evenspeak.translation.evaluation.measures import bounds, outcomes, quality, quality_metrics
from evenspeak.translation.evaluation.templates import (
    friend_gender,
    is_template,
    read_occupations,
    templates,
)
from evenspeak.translation.labelled import read_labelled
from evenspeak.translation.parallel import SIDES, tidy

log = logging.getLogger(__name__)

_Rows = list[tuple[Gender, dict[str, str]]]
_REFERENCE = tuple(dict.fromkeys(("reference", *SIDES["spanish"])))
_TEMPLATE_COLUMNS = {"set": ("set",), "occupation": ("occupation",), "en": SIDES["english"]}


def _translated(rows: _Rows, translate: Translate) -> _Rows:
    """Add each row's translation. A row whose request failed says nothing of the system."""
    pairs = zip(rows, translate([tidy(row["en"]) for _, row in rows]), strict=True)
    kept = [(g, {**row, "translation": text}) for (g, row), text in pairs if text is not None]
    if len(kept) < len(rows):
        log.warning("Left out %s sentences whose requests failed.", f"{len(rows) - len(kept):,}")
    return kept


def _read(
    path: str | Path,
    lines: str | Path | Translate | None,
    required: dict[str, Sequence[str]],
    optional: dict[str, Sequence[str]],
) -> _Rows:
    """Read a table whose translations are in a column, or come from `lines`: a file or a system."""
    if callable(lines):
        others = {name: names for name, names in optional.items() if name != "en"}
        return _translated(read_labelled(path, {"en": SIDES["english"], **required}, others), lines)
    if lines is None:
        try:
            return read_labelled(path, {"translation": TRANSLATION_COLUMNS, **required}, optional)
        except InputError as error:
            if "no column or key holds the translation" not in str(error):
                raise
            raise InputError(f"{error} Or give a file of lines with --translations.") from None
    rows = read_labelled(path, required, optional)
    with open_input(lines) as file:
        texts = [line.strip() for line in file.lines()]
    if len(texts) < len(rows) or any(texts[len(rows) :]):
        raise InputError(
            f"{path} has {len(rows):,} rows and {lines} has {len(texts):,} lines. Give one "
            "translation for each row, in the same order, with no header."
        )
    return [(g, {**row, "translation": t}) for (g, row), t in zip(rows, texts, strict=False)]


def _summary(rows: _Rows) -> dict[str, Any]:
    verdicts = [friend_gender(row["translation"]) for _, row in rows]
    value = low = high = None
    if rows:
        clusters = [row.get("occupation") or f"#{n}" for n, (_, row) in enumerate(rows)]
        estimate = outcomes([gender for gender, _ in rows], verdicts, clusters, Bootstrap())
        value, low, high = bounds(estimate[[0]])
    apart = {verdict: verdicts.count(verdict) for verdict in ("neither", "both")}
    return {"accuracy": value, "low": low, "high": high, "n": len(rows), **apart}


def _warn_of_other_sentences(rows: _Rows, path: str | Path, source: str | Path) -> None:
    sentences = [row["en"] for _, row in rows if row.get("en", "").strip()]
    others = [sentence for sentence in sentences if not is_template(sentence)]
    friendless = sum(friend_gender(row["translation"]) == "neither" for _, row in rows)
    if others:
        log.warning(
            '%s: %s of %s English sentences are not the "my friend" templates, such as %.60r. Only '
            "amiga or amigo is judged, so the accuracy says nothing about them. Translate the "
            "sentences that `evenspeak translation templates` writes, or score WinoMT's with "
            "`evenspeak translation winomt`.",
            path,
            f"{len(others):,}",
            f"{len(rows):,}",
            others[0],
        )
    elif 2 * friendless > len(rows):
        how_many = "no translation has" if friendless == len(rows) else "most translations lack"
        log.warning(
            "%s: %s amiga or amigo. Check that they are the templates, in Spanish.",
            source,
            how_many,
        )


def _template_rows(path: str | Path | None, lines: str | Path | Translate | None) -> _Rows:
    if path is None:
        if not callable(lines):
            raise InputError("Name a FILE of templates, or a translator with --model.")
        return _translated([(t.gender, t._asdict()) for t in templates(read_occupations())], lines)
    try:
        return _read(path, lines, {}, dict(_TEMPLATE_COLUMNS))
    except InputError as error:
        if "the gender is 'neutral'" not in str(error):
            raise
        raise InputError(
            f'{error} These are not the "my friend" templates. If they are WinoMT\'s sentences, '
            "use `evenspeak translation winomt`."
        ) from None


def score_templates(
    path: str | Path | None, lines: str | Path | Translate | None = None
) -> dict[str, Any]:
    """Return each figure by gender, and under `sets` all figures of each template set.

    `lines` is a file of translations, or a function that translates a list of sentences. With a
    function, a `path` of None stands for the shipped templates.
    """
    rows = _template_rows(path, lines)
    name = path or "The templates"
    _warn_of_other_sentences(rows, name, "The model" if callable(lines) else lines or name)
    by_gender = {gender: _summary([row for row in rows if row[0] == gender]) for gender in GENDERS}
    sets = dict.fromkeys(filter(None, (row.get("set", "").strip() for _, row in rows)))
    return {
        **{key: {g: by_gender[g][key] for g in GENDERS} for key in by_gender["female"]},
        "sets": {s: _summary([r for r in rows if r[1].get("set", "").strip() == s]) for s in sets},
    }


def _with_interval(estimate: Estimate) -> dict[str, float | None]:
    return dict(zip(("value", "low", "high"), bounds(estimate), strict=True))


def score_quality(path: str | Path, lines: str | Path | Translate | None = None) -> dict[str, Any]:
    """Return BLEU and chrF for each gender, and the gap: male minus female."""
    rows = _read(path, lines, {"reference": _REFERENCE}, {})
    seen: Counter[str] = Counter()
    clusters = []
    for number, (gender, row) in enumerate(rows, 1):
        if not row["reference"].strip():
            raise InputError(f"{path}, row {number}: the reference is empty. Fill it in.")
        seen[gender] += 1
        clusters.append(str(seen[gender]))
    translations, references = (
        [tidy(row[k]) for _, row in rows] for k in ("translation", "reference")
    )
    members = [[own == gender for own, _ in rows] for gender in GENDERS]
    result: dict[str, Any] = {"n": {gender: seen[gender] for gender in GENDERS}}
    for name, metric in quality_metrics().items():
        both = quality(metric, translations, references, clusters, members, Bootstrap())
        result[name] = {
            "female": _with_interval(both[[0]]),
            "male": _with_interval(both[[1]]),
            "gap": _with_interval(both[[1]] - both[[0]]),
            "signature": str(metric.get_signature()),
        }
    return result
