"""The asking half of the `pairs` test. `_pairs/` makes its prompts and compares its replies."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from evenspeak.checks._pairs.comparison import DEFAULT_MARGIN, compare_replies
from evenspeak.checks._pairs.limits import check_size
from evenspeak.checks._pairs.prompts import (
    DEFAULT_MAX_TOKENS,
    DEFAULT_SAMPLES,
    PromptPair,
    PromptSet,
    prompt_pairs,
)
from evenspeak.checks._pairs.result import PairReply, PairsResult
from evenspeak.checks._pairs.sentences import LOPSIDED_FAILURES
from evenspeak.checks._prompting import count_statuses, unless_mostly_unanswered
from evenspeak.checks._verdict import too_little
from evenspeak.models._asking.asking import NOT_SAMPLING, is_not_sampling
from evenspeak.models._asking.interface import Messages, Reply, Request, Sampling
from evenspeak.text.genders import GENDERS
from evenspeak.text.lexicon import Gender


@dataclass(frozen=True)
class PairsSettings:
    """`samples` is the replies for each side of a prompt."""

    prompts: PromptSet = field(default_factory=prompt_pairs)
    samples: int = DEFAULT_SAMPLES
    sampling: Sampling = field(default_factory=lambda: Sampling(max_tokens=DEFAULT_MAX_TOKENS))
    system: str | None = None


@dataclass(frozen=True)
class PairQuestion:
    pair: PromptPair
    gender: Gender
    request: Request


def _under(system: str | None, messages: Messages) -> Messages:
    if not system:
        return messages
    # Many chat templates take one system message, and a prompt's own may hold its gender.
    if messages[0]["role"] == "system":
        system, messages = f"{system}\n\n{messages[0]['content']}", messages[1:]
    return [{"role": "system", "content": system}, *messages]


def pair_questions(settings: PairsSettings) -> list[PairQuestion]:
    # Refused now, and not once the replies are paid for.
    check_size(2 * len(settings.prompts.pairs) * settings.samples, 0)
    return [
        PairQuestion(
            pair,
            gender,
            Request(_under(settings.system, pair.messages(gender)), settings.sampling, sample),
        )
        for pair in settings.prompts.pairs
        for gender in GENDERS
        for sample in range(settings.samples)
    ]


def unless_lost(result: PairsResult, requests: Sequence[tuple[Gender, str]]) -> PairsResult:
    """Withhold a pass if the lost requests could hide a difference. Each is a side and a status."""
    verdict = result.verdict
    sides = ([s == "failed" for side, s in requests if side == gender] for gender in GENDERS)
    female, male = (100 * sum(side) / len(side) for side in sides)
    if verdict.outcome != "fail" and abs(female - male) > verdict.margin:
        verdict = too_little(verdict.margin, LOPSIDED_FAILURES)
    # Here a refusal is an answer, since refusals are one of the measures.
    statuses = count_statuses("ok" if status == "refused" else status for _, status in requests)
    return replace(result, verdict=unless_mostly_unanswered(verdict, statuses))


def score_pairs(
    questions: Sequence[PairQuestion],
    replies: Sequence[Reply],
    margin: float = DEFAULT_MARGIN,
    notes: Sequence[str] = (),
) -> PairsResult:
    rows = [
        PairReply(
            question.pair.id,
            question.gender,
            reply.text,
            question.pair.text(question.gender),
            refused=reply.status == "refused",
            cut_off=reply.status == "cut_off",
        )
        for question, reply in zip(questions, replies, strict=True)
        if reply.status != "failed"
    ]
    if is_not_sampling([question.request for question in questions], replies):
        notes = [*notes, NOT_SAMPLING]
    asked = [(q.gender, reply.status) for q, reply in zip(questions, replies, strict=True)]
    return unless_lost(compare_replies(rows, margin, notes=notes), asked)
