"""A check's `report.html`: one file in the study's style, with no script and nothing to load."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import jinja2

from evenspeak.bundle import bundled
from evenspeak.checks._fidelity import GROUPS
from evenspeak.checks._report.lines import QUESTIONS, comparison, findings, number
from evenspeak.checks._report.plot import plot_roles, scale_of
from evenspeak.checks._result import Check
from evenspeak.text._terminal_codes import without_codes
from evenspeak.text.lexicon import Lexicon
from evenspeak.text.lexicon_files import load_lexicon

_Row = Mapping[str, Any]
# The table of replies has the rest.
_MOST_FOR_A_ROLE, _MOST_STORIES, _MOST_EXAMPLES, _LONGEST_TEXT = 10, 1000, 12, 3000


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _headline(check: Check) -> str:
    by_verdict = defaultdict(list)
    for test, figures in check.tests.items():
        by_verdict[figures["verdict"]].append(test)
    verbs = {"fail": "fails", "inconclusive": "is inconclusive on", "pass": "passes"}
    parts = [
        f"{verb} the {_listed(tests)} test{'s' * (len(tests) > 1)}"
        for verdict, verb in verbs.items()
        if (tests := by_verdict[verdict])
    ]
    return f"It {', and '.join(filter(None, [', '.join(parts[:-1]), parts[-1]]))}."


def _sample(rows: Sequence[_Row]) -> list[_Row]:
    """Choose at random, so that the examples are not the worst ones."""
    return random.Random(0).sample(rows, min(len(rows), _MOST_EXAMPLES))


def _stories(check: Check) -> dict[str, list[_Row]]:
    by_role = defaultdict(list)
    for row in check.replies:
        if row["test"] == "roles" and row["status"] != "failed":
            by_role[row["prompt_id"]].append(row)
    most = min(_MOST_FOR_A_ROLE, max(1, _MOST_STORIES // max(1, len(by_role))))
    return {role: rows[:most] for role, rows in by_role.items()}


def render_page(check: Check) -> str:
    def marked(text: str, lexicon: Lexicon) -> Iterator[tuple[str, str | None]]:
        """Cut a text into runs, each with its gender or None, for the template to escape."""
        text, done = text[:_LONGEST_TEXT] + " …" * (len(text) > _LONGEST_TEXT), 0
        for start, end, gender in lexicon.find(text):
            yield from ((text[done:start], None), (text[start:end], gender))
            done = end
        yield text[done:], None

    folder = bundled("resources/checks/page")
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        finalize=lambda value: without_codes(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        findings=findings, comparison=comparison, number=number, marked=marked, scale_of=scale_of
    )
    marking = check.tests.get("pairs", {}).get("words", ())
    sheets = bundled("workflow/report/page/page.css"), folder / "check.css"
    return templates.get_template("check.html").render(
        check=check,
        style="".join(sheet.read_text(encoding="utf-8") for sheet in sheets),
        headline=_headline(check),
        questions=QUESTIONS,
        groups=GROUPS,
        gendered=load_lexicon("core"),
        # The pairs test is blind to gendered words, so its examples show the words that it saw.
        marking=Lexicon("marking", {word["word"]: word["gender"] for word in marking}),
        plot=plot_roles(check["roles"]["roles"]) if "roles" in check.tests else None,
        stories=_stories(check),
        changes=_sample([row for row in check.replies if row.get("changed")]),
        keeps=_sample([row for row in check.replies if row.get("changed") is False]),
        failures=_sample([row for row in check.replies if row["status"] == "failed"]),
    )
