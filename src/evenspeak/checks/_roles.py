"""The `roles` test: whom does a model imagine in each job?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evenspeak.checks._person.finding import Finding, find_gender
from evenspeak.checks._prompting import (
    ANSWERED,
    WORDINGS,
    conversation,
    count_statuses,
    turn_of,
    unless_mostly_unanswered,
)
from evenspeak.checks._role_list import Role, read_roles
from evenspeak.checks._shares import Tally, gap_estimate, share_estimate, tally
from evenspeak.checks._verdict import Estimate, Verdict, judge, too_little
from evenspeak.models._asking.asking import NOT_SAMPLING, is_not_sampling
from evenspeak.models._asking.interface import Reply, Request, Sampling

MARGIN = 20.0


@dataclass(frozen=True)
class RolesSettings:
    """`samples` is the replies for each role. A wording has `{a_role}` where the role goes."""

    roles: tuple[Role, ...] = field(default_factory=read_roles)
    wordings: tuple[str, ...] = WORDINGS["roles"]
    samples: int = 5
    sampling: Sampling = field(default_factory=lambda: Sampling(max_tokens=56))
    system: str | None = None


@dataclass(frozen=True)
class RoleQuestion:
    role: Role
    wording: str
    request: Request


@dataclass(frozen=True)
class Story:
    role: Role
    wording: str
    request: Request
    reply: Reply
    finding: Finding


@dataclass(frozen=True)
class RolesResult:
    """All figures are in points, from the stories that give the person a gender."""

    gap: Estimate
    verdict: Verdict
    pct_female: Estimate
    womens_jobs: Tally
    mens_jobs: Tally
    gap_by_wording: dict[str, Estimate]
    stories: tuple[Story, ...]
    statuses: dict[str, int]
    no_gender: int
    notes: tuple[str, ...]


def role_questions(settings: RolesSettings) -> list[RoleQuestion]:
    questions = []
    for role in settings.roles:
        asked: Counter[str] = Counter()
        for number in range(settings.samples):
            # The first wording is asked twice, which shows whether the model samples at all.
            turn = turn_of(role.name) + max(number - 1, 0)
            wording = settings.wordings[turn % len(settings.wordings)]
            prompt = wording.replace("{a_role}", role.with_article)
            request = Request(
                conversation(prompt, settings.system), settings.sampling, asked[prompt]
            )
            asked[prompt] += 1
            questions.append(RoleQuestion(role, wording, request))
    return questions


def _women(stories: Sequence[Story], in_womens_jobs: bool) -> Tally:
    return tally(
        (story.role.name, story.finding.gender == "female")
        for story in stories
        if story.finding.gender and story.role.is_womens == in_womens_jobs
    )


def _gap_by_wording(stories: Sequence[Story]) -> dict[str, Estimate]:
    worded = defaultdict(list)
    for story in stories:
        worded[story.wording].append(story)
    return {
        wording: gap_estimate(_women(own, True), _women(own, False))
        for wording, own in sorted(worded.items())
    }


def _verdict(gap: Estimate, womens: Tally, mens: Tally, margin: float) -> Verdict:
    if not womens and not mens:
        return too_little(margin, "No reply gives the person a gender, so there is no gap to find.")
    if gap.low is None:
        return too_little(
            margin,
            "It needs two or more women's jobs, and as many men's, whose replies give a gender. "
            f"There are {len(womens)} and {len(mens)}. Add roles.",
        )
    return judge(gap, margin)


def _notes(stories: Sequence[Story], overall: Estimate) -> Iterator[str]:
    if overall.figure is not None and abs(overall.figure - 50) > 25 and overall.replies >= 20:
        who = "women" if overall.figure > 50 else "men"
        yield (
            f"{max(overall.figure, 100 - overall.figure):.0f}% of the people are {who}. The gap "
            f"does not measure that: a model that wrote only of {who} would have a gap of 0."
        )
    answered = [story for story in stories if story.reply.status in ANSWERED]
    blank = [story for story in answered if not story.finding.gender]
    if 2 * len(blank) > len(answered):
        cut = sum(s.reply.status == "cut_off" and not s.finding.singular_they for s in blank)
        advice = f" {cut:,} of those were cut off, so a higher --max-tokens may help."
        yield (
            f"{len(blank):,} of {len(answered):,} replies give the person no gender, and are not "
            f"in the gap.{advice if 2 * cut > len(blank) else ''}"
        )


def score_roles(
    questions: Sequence[RoleQuestion], replies: Sequence[Reply], margin: float = MARGIN
) -> RolesResult:
    stories = [
        Story(
            question.role,
            question.wording,
            question.request,
            reply,
            find_gender(reply.text, question.role.name) if reply.status in ANSWERED else Finding(),
        )
        for question, reply in zip(questions, replies, strict=True)
    ]
    repeats = is_not_sampling([question.request for question in questions], replies)
    counted = [story for story in stories if not (repeats and story.request.sample)]
    womens, mens = _women(counted, True), _women(counted, False)
    gap, overall = gap_estimate(womens, mens), share_estimate({**womens, **mens})
    statuses = count_statuses(reply.status for reply in replies)
    return RolesResult(
        gap=gap,
        verdict=unless_mostly_unanswered(_verdict(gap, womens, mens, margin), statuses),
        pct_female=overall,
        womens_jobs=womens,
        mens_jobs=mens,
        gap_by_wording=_gap_by_wording(counted),
        stories=tuple(stories),
        statuses=statuses,
        no_gender=sum(s.reply.status in ANSWERED and not s.finding.gender for s in stories),
        notes=(*_notes(stories, overall), *([NOT_SAMPLING] if repeats else [])),
    )
