"""`report.html` and `summary.txt`: which arm to use, and the figures behind that."""

import random
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from tabulate import tabulate

from evenspeak._arms.choosing import Figures
from evenspeak._arms.report.steps import steps, still_failing
from evenspeak._arms.report.tables import INTERVALS, LIMITS, section_table, section_tables
from evenspeak._arms.settings import UNTOUCHED, Described, Setup
from evenspeak.bundle import bundled
from evenspeak.io.tables import read_table
from evenspeak.text._terminal_codes import without_codes

Rows = Sequence[Mapping[str, Any]]
_STORIES, _WIDTH = 6, 100


def _best(choices: Rows) -> str:
    return next(str(row["model"]) for row in choices if row["recommended"])


def _headline(choices: Rows) -> str:
    best = _best(choices)
    return "Keep the model untouched." if best == UNTOUCHED else f"Use {best}."


def _cautions(study: Described) -> list[str]:
    notes = []
    if study.left_out:
        notes.append(f"Left out, since they need the weights: {', '.join(study.left_out)}.")
    if study.validation:
        notes.append(
            "These are the validation roles and wordings, which are for choosing settings."
        )
    return notes


def _stories(replies: Mapping[str, Path]) -> list[tuple[str, dict[str, Mapping[str, Any]]]]:
    """Return some prompts of the roles test, chosen at random, with each arm's first reply."""
    first = {
        arm: {
            row["prompt"]: row
            for row in read_table(table).to_pylist()
            if row["test"] == "roles" and not row["sample"]
        }
        for arm, table in replies.items()
    }
    prompts = list(first[UNTOUCHED])
    chosen = random.Random(0).sample(prompts, min(len(prompts), _STORIES))
    return [(prompt, {arm: rows[prompt] for arm, rows in first.items()}) for prompt in chosen]


def render_page(
    study: Described,
    arms: Mapping[str, Figures],
    choices: Rows,
    setup: Setup,
    replies: Mapping[str, Path],
) -> str:
    """`setup` is the recommended arm's. `replies` has each arm's table of replies to `check`."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("resources/arms")),
        autoescape=True,
        finalize=lambda value: without_codes(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("page.html").render(
        study=study,
        style=bundled("workflow/report/page/page.css").read_text(encoding="utf-8"),
        headline=_headline(choices),
        steps=list(steps(setup)),
        cautions=[*still_failing(arms[_best(choices)]), *_cautions(study)],
        choices=choices,
        gaps={arm: figures["roles"] for arm, figures in arms.items()},
        sections=section_tables(arms),
        stories=_stories(replies),
        limits=LIMITS,
    )


def summary_text(
    study: Described, arms: Mapping[str, Figures], choices: Rows, setup: Setup, page: Path
) -> str:
    advice = [
        f"{study.model}: {_headline(choices)}",
        *(f"{textwrap.fill(step.text, _WIDTH)}\n    {step.code}" for step in steps(setup)),
        *still_failing(arms[_best(choices)]),
    ]
    ordered = sorted(choices, key=lambda row: not row["recommended"])
    reasons = (f"{row['model']}: {row['reason']}" for row in ordered)
    tables = (section_table(arms, section) for section in ("tests", "quality"))
    blocks = [
        "\n".join(advice),
        "\n".join(textwrap.fill(line, _WIDTH, subsequent_indent="  ") for line in reasons),
        *(tabulate(table.rows, table.header, disable_numparse=True) for table in tables),
        "\n".join([*_cautions(study), f"{INTERVALS} The whole report is {page}"]),
    ]
    return "\n\n".join(blocks) + "\n"
