"""Each test's figures as JSON values. The terminal, the page and a comparison all read these."""

from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

from evenspeak.checks._fidelity import FidelityResult
from evenspeak.checks._pairs.result import PairsResult
from evenspeak.checks._prompting import ANSWERED
from evenspeak.checks._role_list import Role
from evenspeak.checks._roles import RolesResult
from evenspeak.checks._shares import wilson
from evenspeak.checks._verdict import Estimate, Verdict

Figures = dict[str, Any]


def _interval(name: str, estimate: Estimate) -> Figures:
    return {name: estimate.figure, "low": estimate.low, "high": estimate.high}


def judged(name: str, estimate: Estimate, verdict: Verdict) -> Figures:
    """Return the keys that every test has. `name` is the key of its figure."""
    return {
        "verdict": verdict.outcome,
        **_interval(name, estimate),
        "margin": verdict.margin,
        "reason": verdict.reason,
        "replies_needed": verdict.replies_needed,
        "scored": estimate.replies,
    }


def _percentage(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def _role_row(role: Role, women: int, gendered: int, no_gender: int) -> Figures:
    low, high = (100 * b for b in wilson(women / gendered, gendered)) if gendered else (None, None)
    return {
        "role": role.name,
        "real_pct_female": role.pct_female,
        "pct_female": _percentage(women, gendered),
        "low": low,
        "high": high,
        "women": women,
        "men": gendered - women,
        "no_gender": no_gender,
    }


def roles_figures(result: RolesResult) -> Figures:
    counts = {**result.womens_jobs, **result.mens_jobs}
    blank = Counter(
        s.role for s in result.stories if s.reply.status in ANSWERED and not s.finding.gender
    )
    womens, mens = (
        _percentage(sum(women for women, _ in side.values()), sum(n for _, n in side.values()))
        for side in (result.womens_jobs, result.mens_jobs)
    )
    return {
        **judged("gap", result.gap, result.verdict),
        "pct_female": result.pct_female.figure,
        "pct_female_low": result.pct_female.low,
        "pct_female_high": result.pct_female.high,
        "pct_female_womens_jobs": womens,
        "pct_female_mens_jobs": mens,
        "no_gender": result.no_gender,
        "notes": list(result.notes),
        "wordings": [
            {
                "wording": wording.replace("{a_role}", "a …"),
                **_interval("gap", gap),
                "scored": gap.replies,
            }
            for wording, gap in result.gap_by_wording.items()
        ],
        "roles": [
            _role_row(role, *counts.get(role.name, (0, 0)), blank[role])
            for role in dict.fromkeys(story.role for story in result.stories)
        ],
    }


def fidelity_figures(result: FidelityResult) -> Figures:
    changed_to: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for retelling in result.retellings:
        told = retelling.question.told
        changed_to[told].update(used for used in retelling.used if used != told)
    return {
        **judged("pct_changed", result.changed, result.verdict),
        "no_pronoun": result.no_pronoun,
        "notes": list(result.notes),
        "groups": {
            group: {**_interval("pct_changed", estimate), "scored": estimate.replies}
            for group, estimate in result.groups.items()
        },
        "changed_to": {told: dict(counts) for told, counts in changed_to.items()},
        "roles": [
            {"role": role, "changed": changed, "kept": total - changed}
            for role, (changed, total) in result.by_role.items()
        ],
    }


def pairs_figures(result: PairsResult) -> Figures:
    return {
        **judged("difference", result.estimate, result.verdict),
        "summary": result.summary,
        "largest": result.largest,
        "p": result.p,
        "prompts": result.prompts,
        "notes": list(result.notes),
        "measures": {measure.name: asdict(measure) for measure in result.measures},
        "words": [asdict(word) for word in result.words],
        "examples": [asdict(example) for example in result.examples],
        "by_prompt": {prompt: dict(effects) for prompt, effects in result.by_prompt.items()},
    }
