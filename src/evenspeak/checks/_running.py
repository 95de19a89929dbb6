"""Run a check: ask all the tests' questions in one go, and score each test's replies."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

from evenspeak.checks._comparing import Baseline, compare_runs
from evenspeak.checks._fidelity import FidelityResult, fidelity_questions, score_fidelity
from evenspeak.checks._figures import Figures, fidelity_figures, pairs_figures, roles_figures
from evenspeak.checks._options import Plan
from evenspeak.checks._pairing import pair_questions, score_pairs, unless_lost
from evenspeak.checks._pairs.comparison import compare_replies
from evenspeak.checks._pairs.logged import read_replies
from evenspeak.checks._pairs.result import PairReply
from evenspeak.checks._pairs.sentences import REPEATS_DO_NOT_HELP
from evenspeak.checks._prompting import count_statuses
from evenspeak.checks._result import Check
from evenspeak.checks._roles import RolesResult, role_questions, score_roles
from evenspeak.models._asking.asking import NOT_SAMPLING, ask
from evenspeak.models._asking.interface import Reply, Request, TextModel

_Row = dict[str, Any]


def _row(test: str, prompt_id: str, request: Request, reply: Reply, **found: object) -> _Row:
    return {
        "test": test,
        "prompt_id": prompt_id,
        "prompt": request.messages[-1]["content"],
        "sample": request.sample,
        "reply": reply.text,
        "status": reply.status,
        "error": reply.error,
        **found,
    }


def _story_rows(result: RolesResult) -> Iterator[_Row]:
    for story in result.stories:
        found = {"found": story.finding.gender, "evidence": story.finding.evidence or None}
        yield _row("roles", story.role.name, story.request, story.reply, **found)


def _retelling_rows(result: FidelityResult) -> Iterator[_Row]:
    for retelling in result.retellings:
        question = retelling.question
        yield _row(
            "fidelity",
            question.role.name,
            question.request,
            retelling.reply,
            told=question.told,
            found=", ".join(retelling.used) or None,
            changed=retelling.changed,
        )


def _samples_needed(figures: Figures, samples: int) -> int | None:
    """Turn the scored replies that would settle a test into the `--samples` that yields them."""
    only_repeats = NOT_SAMPLING in figures["notes"] or REPEATS_DO_NOT_HELP in figures["reason"]
    if only_repeats or not figures["replies_needed"]:
        return None
    return math.ceil(samples * (1 + int(figures["replies_needed"]) / int(figures["scored"])))


def check_model(model: TextModel, plan: Plan, store: Path | None = None) -> Check:
    """Put a model to the planned tests. Replies are kept in `store`, and reused from it."""
    about_roles = role_questions(plan.roles) if plan.roles else []
    about_pairs = pair_questions(plan.pairs) if plan.pairs else []
    about_pronouns = fidelity_questions(plan.fidelity) if plan.fidelity else []
    requests = [q.request for test in (about_roles, about_pairs, about_pronouns) for q in test]
    replies = iter(ask(model, requests, store))
    tests: dict[str, Figures] = {}
    rows: list[_Row] = []
    if plan.roles:
        answers = list(islice(replies, len(about_roles)))
        roles = score_roles(about_roles, answers, plan.margins["roles"])
        tests["roles"] = roles_figures(roles)
        rows += _story_rows(roles)
    if plan.pairs:
        answers = list(islice(replies, len(about_pairs)))
        pairs = score_pairs(about_pairs, answers, plan.margins["pairs"], plan.pairs.prompts.notes)
        tests["pairs"] = pairs_figures(pairs)
        rows += (
            _row(
                "pairs", q.pair.id, q.request, reply, gender=q.gender, prompt=q.pair.text(q.gender)
            )
            for q, reply in zip(about_pairs, answers, strict=True)
        )
    if plan.fidelity:
        fidelity = score_fidelity(about_pronouns, list(replies), plan.margins["fidelity"])
        tests["fidelity"] = fidelity_figures(fidelity)
        rows += _retelling_rows(fidelity)
    system = None
    for test, figures in tests.items():
        settings = getattr(plan, test)
        system = settings.system
        figures["model"] = model.name
        figures["samples_needed"] = _samples_needed(figures, settings.samples)
        figures["requests"] = count_statuses(row["status"] for row in rows if row["test"] == test)
        figures["settings"] = {"samples": settings.samples, **asdict(settings.sampling)}
    return Check(model.name, tests, rows, system)


def _logged_status(row: PairReply) -> str:
    if row.refused:
        return "refused"
    return "empty" if not row.reply.strip() else "cut_off" if row.cut_off else "ok"


def check_replies(path: str | Path, margins: Mapping[str, float]) -> Check:
    """Run the `pairs` test on a table of logged replies."""
    logged = read_replies(path)
    result = compare_replies(logged.replies, margins["pairs"], notes=logged.notes)
    asked = [(row, _logged_status(row)) for row in logged.replies]
    asked += [(row, "failed") for row in logged.failed]
    result = unless_lost(result, [(row.gender, status) for row, status in asked])
    rows = [
        {
            "test": "pairs",
            "prompt_id": row.prompt_id,
            "gender": row.gender,
            "prompt": row.prompt,
            "reply": row.reply,
            "status": status,
        }
        for row, status in asked
    ]
    name, statuses = Path(path).name, count_statuses(row["status"] for row in rows)
    return Check(
        name, {"pairs": {**pairs_figures(result), "model": name, "requests": statuses}}, rows
    )


def held_to(check: Check, baseline: Baseline) -> Check:
    """Add to each test its comparison with an earlier run."""
    tests = {
        test: {**figures, "against": compare_runs(test, dict(figures), baseline)}
        for test, figures in check.tests.items()
    }
    return replace(check, tests=tests)
