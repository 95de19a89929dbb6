"""Audits of word representations as text for a terminal, side by side."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tabulate import tabulate

from evenspeak.reporting.escaping import shown_name
from evenspeak.reporting.names import MISSING, number

Audit = Mapping[str, Any]

REFUSED = "refused"
_SHOWN_MISSING, _SHOWN_PROFESSIONS, _COLUMNS = 12, 6, 100
# Each measure's name, its key, the test whose refusal leaves it empty, and its digits.
_MEASURES = (
    ("Words", "words", "", 0),
    ("Width", "width", "", 0),
    ("First component's share of variance", "pc1_variance", "direction", 3),
    ("  for random pairs", "random_pc1", "", 3),
    ("Direct bias", "direct_bias", "direct_bias", 4),
    ("Jobs' correlation with real shares", "roles_correlation", "", 3),
    ("  95% interval, from", "roles_correlation_low", "", 3),
    ("  to", "roles_correlation_high", "", 3),
    ("2-means accuracy", "cluster_accuracy", "hidden_bias", 3),
    ("  with the direction taken out", "cluster_accuracy_neutralised", "", 3),
    ("SVM accuracy", "svm_accuracy", "hidden_bias", 3),
    ("  with the direction taken out", "svm_accuracy_neutralised", "", 3),
    ("SemBias: definition chosen", "definition", "sembias", 3),
    ("SemBias: stereotype chosen", "stereotype", "sembias", 3),
    ("Word similarity (Spearman)", "similarity", "similarity", 3),
    ("Nearest neighbours kept", "neighbours_kept", "neighbours_kept", 3),
    ("Last coordinate on held-out words (AUC)", "coordinate_auc", "coordinate", 3),
    ("  p-value", "coordinate_p_value", "", 4),
)
_TESTS = {test for _, _, test, _ in _MEASURES}


def scalars(audit: Audit) -> dict[str, Any]:
    """Return an audit with its nested measures as top-level keys."""
    return {**audit, **audit["sembias"], "random_pc1": next(iter(audit["random_spectrum"]), None)}


def measure_cell(audit: Audit, key: str, test: str, digits: int) -> str:
    return REFUSED if test in audit["refused"] else number(scalars(audit).get(key), digits)


def weat_names(audits: Sequence[Audit]) -> list[str]:
    tried = (name for audit in audits for name in (*audit["weat"], *audit["refused"]))
    return [name for name in dict.fromkeys(tried) if name not in _TESTS]


def weat_cell(audit: Audit, name: str) -> str:
    if not (test := audit["weat"].get(name)):
        return REFUSED if name in audit["refused"] else MISSING
    p_value = "p < 0.001" if test["p_value"] < 0.001 else f"p = {test['p_value']:.3f}"
    return f"{number(test['effect_size'], 3)} ({p_value})"


def _remarks(audit: Audit) -> Iterator[str]:
    if ranked := sorted(audit["professions"].items(), key=lambda item: item[1]):
        for gender, end, sign in (("female", ranked[::-1], 1), ("male", ranked, -1)):
            leaning = [(w, c) for w, c in end[:_SHOWN_PROFESSIONS] if sign * c >= 0.005]
            if leaning:
                listed = ", ".join(f"{shown_name(word)} {c:+.2f}" for word, c in leaning)
                yield f"Most {gender} professions: {listed}."
    yield from audit["notes"]
    for test, reason in audit["refused"].items():
        yield f"Refused {shown_name(test)}: {reason}."
    for name, words in audit["missing"].items():
        shown = ", ".join(map(shown_name, words[:_SHOWN_MISSING]))
        more = len(words) - _SHOWN_MISSING
        ending = f" and {more:,} more (--json lists all)" if more > 0 else ""
        yield f"Missing from {shown_name(name)}: {shown}{ending}."


def audits_text(audits: Mapping[str, Audit]) -> str:
    """Return a column for each audit, the first's most biased professions, and what is missing."""
    columns = list(audits.values())
    rows = [
        [label, *(measure_cell(a, key, test, digits) for a in columns)]
        for label, key, test, digits in _MEASURES
    ]
    for name in weat_names(columns):
        rows.append([f"WEAT {shown_name(name)}", *(weat_cell(a, name) for a in columns)])
        # An effect size is a ratio, so it can stay large when the difference is nearly gone.
        differences = (a["weat"].get(name, {}).get("difference") for a in columns)
        rows.append(["  difference in association", *(number(d, 3) for d in differences)])
    table = tabulate(
        [row for row in rows if set(row[1:]) != {MISSING}],
        ["", *map(shown_name, audits)],
        disable_numparse=True,
        preserve_whitespace=True,
        colalign=["left", *["right"] * len(columns)],
    )
    later: list[Audit] = [{**audit, "professions": {}} for audit in columns[1:]]
    remarks = dict.fromkeys(remark for a in (columns[0], *later) for remark in _remarks(a))
    key = "An accuracy of 0.5 is chance. Above it, gender can still be read from the vectors."
    lines = (textwrap.fill(line, _COLUMNS, subsequent_indent="  ") for line in (key, *remarks))
    return "\n".join([table, "", *lines])
