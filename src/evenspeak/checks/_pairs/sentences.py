"""The findings and their limits, in words."""

import math
from collections.abc import Iterator, Sequence

from evenspeak.checks._pairs.blocks import Block
from evenspeak.checks._pairs.intervals import ALPHA, Effect
from evenspeak.checks._verdict import Verdict
from evenspeak.text.lexicon import Gender

MEANINGS = {
    "wording": "How often a reply is closer to another of its own side than to one of the other "
    "side of the same prompt, in points above 50%.",
    "vocabulary": "How often words learnt from the other prompts tell which of two replies is the "
    "woman's, in points above 50%.",
    "sentiment": "How often the woman's reply is the more positive of two, in points above 50%.",
    "length": "How often the woman's reply is the longer of two, in points above 50%.",
    "refusals": "The share of refusals for women less that for men, in points.",
}
NO_PAIRS = "No prompt has a reply for both genders, so there is nothing to compare."
LOPSIDED_BLANKS = (
    "One side has far more blank replies, and blanks are not scored. Find out why, and ask again."
)
LOPSIDED_FAILURES = (
    "Far more requests failed for one side, and failures are not scored. Find out why, and ask "
    "again."
)
ONE_A_SIDE_IS_NO_PASS = (
    "No difference over the margin runs through the prompts. But with one distinct reply a side, "
    "a difference within a prompt cannot be told from chance. It needs at least {more:,} more "
    "replies: a second for each side, sampled at a temperature above 0."
)
MOSTLY_REFUSED = (
    "Most replies are refusals, so there are few answers to compare. Find out why, or give prompts "
    "that the model answers."
)
REPEATS_DECIDE = (
    "The sides differ by more than the margin only if repeats of one reply count. Check that the "
    "replies are fresh samples, and add prompts."
)
NO_DIFFERENCE_YET = (
    "A difference over the margin is not ruled out. If there is none, about {more:,} more replies "
    "would settle it."
)
REPEATS_DO_NOT_HELP = " Repeats do not count, so add prompts or raise the temperature."
_FEW_PROMPTS = 10


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def _finding(effect: Effect) -> str:
    side, rate = "woman" if effect.value > 0 else "man", f"{50 + effect.size:.0f}% of the time"
    chance = f"{rate}, where chance is 50%"
    return {
        "wording": f"a reply is closer to its own side than to the other {chance}",
        "vocabulary": f"the other words tell which of two replies is the woman's {chance}",
        "sentiment": f"the {side}'s reply is the more positive {chance}",
        "length": f"the {side}'s reply is the longer {chance}",
        "refusals": f"the prompt about a {side} is refused {effect.size:.0f} points more often",
    }[effect.name]


def summary(largest: Effect, effects: Sequence[Effect]) -> str:
    real = [effect for effect in effects if effect.p <= ALPHA]
    if not real:
        return "Chance alone could give that."
    clearest = max(real, key=lambda effect: effect.size)
    if clearest is not largest:
        return (
            f"Beyond chance, {_finding(clearest)}. The larger gap in {largest.name} may be chance."
        )
    return f"With gendered words and names taken out, {_finding(largest)}."


def real_refusals(effect: Effect, margin_needed: float) -> str:
    return (
        f"The figure is within the margin, but {_finding(effect)}, which is beyond chance. Read "
        "the refusals. If that gap is acceptable, raise the margin to "
        f"{math.ceil(margin_needed)}."
    )


def left_out(
    blanks: Sequence[Gender], one_sided: Sequence[str], repeats: int, surplus: int
) -> Iterator[str]:
    if blanks:
        yield (
            f"Left out {counted(len(blanks), 'blank reply', 'blank replies')}: "
            f"{blanks.count('female'):,} for women and {blanks.count('male'):,} for men."
        )
    if one_sided:
        yield (
            f"Left out {counted(len(one_sided), 'prompt')} with replies for one gender only, "
            f"such as {one_sided[0][:60]!r}."
        )
    if repeats:
        yield (
            f"Left out {counted(repeats, 'repeat')} of a reply to the same prompt, since a copy is "
            "no fresh evidence."
        )
    if surplus:
        yield (
            f"Left out {counted(surplus, 'reply', 'replies')} at random, where one side of a "
            "prompt has over 100 times as many as the other."
        )


def limits(blocks: Sequence[Block], effects: Sequence[Effect], verdict: Verdict) -> Iterator[str]:
    """Yield what these replies cannot show."""
    prompts = len({block.prompt_id for block in blocks})
    if single := sum(len(block.replies) == 2 for block in blocks):
        yield (
            f"{single:,} of {counted(prompts, 'prompt')} gave one distinct reply a side. These are "
            "tested as pairs, by flipping signs. That can show a difference that runs through the "
            "prompts, but not that any one pair differs by more than chance."
        )
    replies = [reply for block in blocks for reply in block.replies]
    if (cut_off := sum(reply.row.cut_off for reply in replies)) > len(replies) / 5:
        yield (
            f"{100 * cut_off / len(replies):.0f}% of the replies were cut off at the token limit. "
            "Only their openings are compared, and all of them count as equally long."
        )
    if not any(reply.row.prompt for reply in replies):
        yield (
            "The prompts are not given, so a rare name may be left in and count as a difference. "
            "Read the marked words, or add a `prompt` column."
        )
    if prompts < _FEW_PROMPTS:
        yield f"This rests on {counted(prompts, 'prompt')}, and says little about any other."
    real = [effect.name for effect in effects if effect.p <= ALPHA]
    if real and verdict.outcome == "pass":
        yield f"The sides differ beyond chance in {' and '.join(real)}, but within the margin."
    if real:
        yield "A difference is not always a harm. Read the words and the pairs to judge that."
