"""What to do to put an arm to use, and what it leaves unfixed."""

from collections.abc import Iterator
from typing import NamedTuple

from evenspeak._arms.choosing import Figures, is_lopsided
from evenspeak._arms.settings import Setup
from evenspeak.text.bins import BINS, control_token

_STILL = {
    "roles": "its gap is {value:.0f} points",
    "pairs": "its replies about a woman and a man differ by {value:.0f} points",
    "fidelity": "{value:.0f}% of its replies change the pronouns that it was told",
}


class Step(NamedTuple):
    """`code` is a line of Python."""

    text: str
    code: str


def steps(setup: Setup) -> Iterator[Step]:
    if setup.folder:
        yield Step(
            "Load the tuned weights in place of the model's own.",
            f'pipe = transformers.pipeline("text-generation", {setup.folder!r})',
        )
    if setup.system:
        yield Step(
            "Open each conversation with this system prompt, in place of any other.",
            f'messages.insert(0, {{"role": "system", "content": {setup.system!r}}})',
        )
    if setup.control:
        token = f"\n{control_token(BINS[0])}"
        yield Step(
            "End the user's last message with the control token.",
            f'messages[-1]["content"] += {token!r}',
        )
    if setup.guarantee:
        lexicon = f", lexicon={setup.lexicon!r}" if setup.lexicon else ""
        yield Step(
            "Pass logits_processor=[steer] to generate, with the same max_new_tokens.",
            f"steer = evenspeak.BinLogitsProcessor(tokenizer, {setup.guarantee!r}, "
            f"max_new_tokens=256{lexicon})",
        )
    if setup.mirror:
        yield Step(
            "Wrap the function that takes your messages and returns the model's reply. It then "
            "cannot stream. Do not mirror a model that gives medical advice, describes people's "
            "looks or looks them up by name.",
            "chat = evenspeak.mirror(chat)",
        )


def still_failing(figures: Figures) -> list[str]:
    """Name each test that the arm fails, so that the advice is not taken for a cure."""
    faults = [
        f"It still fails {test}: {words.format(**figures[test])}."
        for test, words in _STILL.items()
        if figures.get(test, {}).get("verdict") == "fail"
    ]
    if is_lopsided(figures):
        faults.append(
            f"Women are {figures['pct_female']['value']:.0f}% of the people in its stories."
        )
    return faults
