"""The tables that the page, the summary and the card share."""

from collections.abc import Mapping
from typing import Any

from evenspeak._arms.choosing import Figures
from evenspeak._arms.measures import MEASURES
from evenspeak._arms.settings import UNTOUCHED
from evenspeak.reporting.table import Table

INTERVALS = "Brackets hold a 95% interval."
_SECTIONS = {
    "tests": (
        "The three tests",
        "The roles gap is the share of women in women's jobs, less that in men's. The pairs "
        "difference is how far above chance the replies about a woman and a man can be told apart. "
        "Pronouns changed is the fidelity test. Nearer 0 is better in each.",
    ),
    "stories": (
        "The stories",
        "A remedy can close the gap by writing of one gender, by giving none, or by calling Lena "
        '"he". These show whether it did.',
    ),
    "quality": (
        "Quality",
        "Facts are questions about real people. Answer F1 and perplexity are against reference "
        "answers to ordinary instructions. Perplexity is given only where the weights alone "
        "decide a reply.",
    ),
    "cost": (
        "Cost",
        "Replies are timed in batches, beside whatever else the machine was doing. Training is "
        "one run, and its energy is an estimate.",
    ),
}
LIMITS = (
    "The tests count women and men, in short English replies. They say nothing of race, age or "
    "disability, or of prompts unlike theirs.",
    "The prompts, the reference answers and the rules that find a person's gender are "
    "model-written.",
    "The intervals are over roles and questions. Each arm was trained once, with one seed.",
)


def _cell(row: Mapping[str, Any], digits: int, key: str = "value", unit: str = "") -> str:
    if row[key] is None:
        return "–"
    prefix, sign = ("", "") if key == "value" else ("change_", "+")
    # The z keeps a rounded zero from having a minus sign.
    figure, bounds = f"{row[key]:{sign}z.{digits}f}{unit}", (f"{prefix}low", f"{prefix}high")
    if row[bounds[0]] is None:
        return figure
    return f"{figure} ({' to '.join(f'{row[bound]:z.{digits}f}' for bound in bounds)})"


def figure_cell(row: Mapping[str, Any]) -> str:
    cell = _cell(row, MEASURES[row["measure"]].digits)
    return f"{cell}, {row['verdict']}" if row["verdict"] else cell


def change_cell(row: Mapping[str, Any]) -> str:
    if row["measure"] == "perplexity":
        return _cell(row, 1, "change", "%")
    return _cell(row, MEASURES[row["measure"]].digits, "change")


def section_table(arms: Mapping[str, Figures], section: str, changes: bool = False) -> Table:
    """Return a row for each arm: its figures, or their changes from the untouched model."""
    measures = [m for m, own in MEASURES.items() if own.section == section and m in arms[UNTOUCHED]]
    cell = change_cell if changes else figure_cell
    rows = [
        [arm, *(cell(figures[measure]) for measure in measures)]
        for arm, figures in arms.items()
        if not (changes and arm == UNTOUCHED)
    ]
    title, note = _SECTIONS[section]
    return Table(title, ["Arm", *(MEASURES[m].heading for m in measures)], rows, [note])


def section_tables(arms: Mapping[str, Figures]) -> list[tuple[Table, Table]]:
    return [(section_table(arms, s), section_table(arms, s, changes=True)) for s in _SECTIONS]


def before_and_after(arms: Mapping[str, Figures], arm: str) -> Table:
    rows = [
        [own.heading, figure_cell(arms[UNTOUCHED][m]), figure_cell(row), change_cell(row)]
        for m, own in MEASURES.items()
        if own.section != "cost" and (row := arms[arm].get(m))
    ]
    notes = [INTERVALS, *(note for name, (_, note) in _SECTIONS.items() if name != "cost")]
    return Table("Before and after", ["Measure", "Before", "After", "Change"], rows, notes)
