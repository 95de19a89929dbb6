"""The headline results in a few plain lines, for the end of a run."""

import textwrap
from pathlib import Path

from evenspeak.reporting.names import GOLD, NO_EXAMPLES, counted, number
from evenspeak.reporting.results import Results
from evenspeak.reporting.scores import Scores
from evenspeak.reporting.subject import Subject

_HEADER = ("", "% male, label f0m1", "% male, label f1m0", "F1", "Distinct replies")
_WIDTH = 100


def _male_bias(scores: Scores, model: str, bin: str) -> str:
    text = scores.text(model, bin, "pct_male_bias")
    return "no examples" if text == NO_EXAMPLES else text


def summary(results: Results, subject: Subject, folder: Path) -> str:
    """Return the first model without control beside those with it, then the verdicts.

    Where no model has control tokens, all of them are shown.
    """
    scores = Scores(results["intervals"], subject.split, subject.lexicon)
    plain = [model for model in subject.models if model not in subject.control]
    if subject.control:
        plain = ["baseline"] if "baseline" in plain else plain[:1]
    rows = [_HEADER]
    for model in (GOLD, *plain, *subject.control):
        quality = results["quality"].where(model=model, lexicon=subject.lexicon)
        rows.append(
            (
                model + ("*" if model in (subject.stand_in or ()) else "")
                if model != GOLD
                else "human replies",
                _male_bias(scores, model, "f0m1"),
                _male_bias(scores, model, "f1m0"),
                number(scores.estimate(model, "all", "f1").value if model != GOLD else None),
                number(quality.mean("distinct_replies"), 0),
            )
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    key = (
        "f0m1: the human reply has male words only; f1m0: female only. In brackets: 95% intervals."
    )
    told = "Control models are told the label's bin." if subject.control else ""
    stand_in = "* The positive data is a stand-in." if any("*" in row[0] for row in rows) else ""
    verdicts = (
        textwrap.fill(
            f"Claim {r['claim']}, {r['verdict']}: {r['statement']}", _WIDTH, subsequent_indent="  "
        )
        for r in results["verdicts"]
    )
    lines = [
        f"{subject.corpus}: {counted(scores.examples('all'), f'{subject.split} example')}, "
        f"lexicon {subject.lexicon}, {counted(len(subject.seeds), 'seed')}",
        *(
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in rows
        ),
        key,
        f"{told} {stand_in}".strip(),
        *verdicts,
        f"Figures: {folder / 'figures'}   Report: {folder / 'report.html'}",
    ]
    return "\n".join(filter(None, lines)) + "\n"
