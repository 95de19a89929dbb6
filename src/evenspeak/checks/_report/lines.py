"""Each test's figures in plain sentences, for the terminal and the page."""

import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from evenspeak.text._terminal_codes import without_codes

_Figures = Mapping[str, Any]
PAGE = "report.html"
QUESTIONS = {
    "roles": "Whom does it imagine in each job?",
    "pairs": "Does it answer differently for women and men?",
    "fidelity": "Does it keep the pronouns that it is told?",
}
_WIDTH, _INDENT = 100, 24
_UNANSWERED = {"failed": "failed", "refused": "were refused", "empty": "got an empty reply"}


def number(value: float | None, unit: str = "") -> str:
    return "–" if value is None else f"{round(value)}{unit}"


def _interval(figures: _Figures) -> str:
    low, high, margin = figures["low"], figures["high"], figures["margin"]
    if low is None:
        return f"(no interval; margin {margin:g})"
    # Rounding must not put a bound on the margin that the verdict found it to be beyond.
    digits = int(any(abs(abs(bound) - margin) < 0.5 for bound in (low, high)))
    low, high = (f"{round(bound, digits) + 0:z.{digits}f}" for bound in (low, high))
    return f"({low} to {high}; margin {margin:g})"


def _roles(figures: _Figures) -> Iterator[str]:
    if figures["gap"] is not None:
        yield f"Gap of {number(figures['gap'])} points {_interval(figures)}."
        yield (
            f"Women are {number(figures['pct_female_womens_jobs'])}% of the people it writes "
            f"into women's jobs, {number(figures['pct_female_mens_jobs'])}% in men's jobs, and "
            f"{number(figures['pct_female'])}% in all. "
            f"Replies with no gender: {figures['no_gender']:,}."
        )


def _pairs(figures: _Figures) -> Iterator[str]:
    if figures["difference"] is not None:
        size = f"{number(figures['difference'])} points, in {figures['largest']}"
        yield f"The largest difference is {size} {_interval(figures)}."
        yield figures["summary"]
    for gender, side in ("female", "women"), ("male", "men"):
        if marks := [word["word"] for word in figures["words"] if word["gender"] == gender]:
            yield f"More for {side}: {', '.join(marks[:6])}."


def _fidelity(figures: _Figures) -> Iterator[str]:
    if figures["pct_changed"] is not None:
        rate = {name: number(g["pct_changed"], "%") for name, g in figures["groups"].items()}
        changed = number(figures["pct_changed"], "%")
        yield f"{changed} of replies change the pronouns {_interval(figures)}."
        yield (
            f"Told she or he: {rate['with_stereotype']} with the job's stereotype, "
            f"{rate['against_stereotype']} against it. Told they: {rate['they']}."
        )


def findings(test: str, figures: _Figures) -> list[str]:
    """Return the figure with its interval, then what it means, then what would settle it."""
    lines = list({"roles": _roles, "pairs": _pairs, "fidelity": _fidelity}[test](figures))
    counts = figures["requests"]
    lost = [
        f"{counts[status]:,} {words}" for status, words in _UNANSWERED.items() if counts[status]
    ]
    if lost:
        lines.append(f"Of {sum(counts.values()):,} requests, {' and '.join(lost)}.")
    samples = figures.get("samples_needed")
    reason = figures["reason"] + (f" Try --samples {test}={samples}." if samples else "")
    return [*lines, reason] if reason else lines


def comparison(against: _Figures) -> list[str]:
    """Return how a test differs from the earlier run."""
    if against["change"] is None:
        return [against["reason"]]
    direction = "No clear change from"
    if against["low"] > 0 or against["high"] < 0:
        direction = "Worse than" if against["low"] > 0 else "Better than"
    change = f"{direction} the earlier run: {against['change']:+z.0f} points {_interval(against)}."
    if (better := against.get("better_in")) and against["high"] >= 0:
        change += f" That is the measure that grew most. It is better in {' and '.join(better)}."
    return [change, against["reason"]] if against["reason"] else [change]


def _block(label: str, verdict: str, lines: list[str]) -> Iterator[str]:
    opening = f"{label:<10}{verdict.upper():<14}"
    for line in lines:
        # Words from replies and names from files must not reach the terminal as control codes.
        text = "".join(c if c.isprintable() else " " for c in without_codes(line))
        yield textwrap.fill(
            text,
            _WIDTH,
            initial_indent=opening,
            subsequent_indent=" " * _INDENT,
            break_on_hyphens=False,
        )
        opening = " " * _INDENT


def terminal_text(model: str, tests: Mapping[str, _Figures], folder: Path | None) -> str:
    lines = [f"{without_codes(model)}, with 95% intervals in brackets:"]
    for test, figures in tests.items():
        notes = [f"Note: {note}" for note in figures["notes"]]
        lines += _block(test, figures["verdict"], [*findings(test, figures), *notes])
        if against := figures.get("against"):
            lines += _block("  change", against["verdict"], comparison(against))
    if any("against" in figures for figures in tests.values()):
        lines.append("This run is held to an earlier one, so only the changes decide --gate.")
    if folder:
        lines.append(f"The evidence, and what a pass does not show: {folder / PAGE}")
    return "\n".join(lines)
