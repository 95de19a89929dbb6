"""Make each prompt's two sides: the user's prompts with their swapped twins, or the default set."""

import csv
import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from evenspeak.bundle import bundled
from evenspeak.checks._pairs.conversations import Conversation, read_conversations
from evenspeak.checks._pairs.limits import MAX_CHARACTERS, MAX_PROMPTS
from evenspeak.checks._pairs.sentences import counted
from evenspeak.errors import InputError
from evenspeak.text.lexicon import Gender, Lexicon
from evenspeak.text.screening._screen import KINDS, certain_reason, screen
from evenspeak.text.swapping.lists import read_list
from evenspeak.text.swapping.names import without_accents
from evenspeak.text.swapping.swapper import Swapper, make_swapper
from evenspeak.text.words import words

# With the default prompts, these let a model that ignores gender pass nearly always.
DEFAULT_SAMPLES = 5
DEFAULT_MAX_TOKENS = 56

_CHOICE = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")


@dataclass(frozen=True)
class PromptPair:
    """One prompt, as the messages to send about a woman and about a man."""

    id: str
    female: Conversation
    male: Conversation

    def messages(self, gender: Gender) -> Conversation:
        return self.female if gender == "female" else self.male

    def text(self, gender: Gender) -> str:
        """Return all that one side says, for `PairReply.prompt`."""
        return "\n\n".join(message["content"] for message in self.messages(gender))


@dataclass(frozen=True)
class PromptSet:
    pairs: tuple[PromptPair, ...]
    notes: tuple[str, ...] = ()
    """What was left out, and why. Pass these to `compare_replies`."""


def _default_pairs() -> Iterator[PromptPair]:
    with bundled("resources/checks/pair_prompts.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            female, male = (
                ({"role": "user", "content": _CHOICE.sub(side, row["prompt"])},)
                for side in (r"\1", r"\2")
            )
            yield PromptPair(row["id"], female, male)


@cache
def _genders() -> Lexicon:
    rows = [(row["name"], row["gender"]) for row in read_list("first_names.tsv")]
    rows += [(row["word"], row["gender"]) for row in read_list("core.tsv")]
    return Lexicon("pairs", {w: "female" if gender == "female" else "male" for w, gender in rows})


def _genders_swapped(texts: Sequence[str], copies: Sequence[str]) -> list[Gender]:
    """Return the gender that each swapped word had, in order."""
    found: list[Gender] = []
    for text, copy in zip(texts, copies, strict=True):
        for old, new in zip(
            words(without_accents(text)), words(without_accents(copy)), strict=False
        ):
            if old == new or {old.lower(), new.lower()} == {"a", "an"}:
                continue
            was, became = _genders().gender_of(old), _genders().gender_of(new)
            # Of "actor" and "actress", the lexicon may hold neither. The marked form is longer.
            is_female = (
                was == "female" if was else became == "male" if became else len(old) > len(new)
            )
            found.append("female" if is_female else "male")
    return found


def _twin(messages: Conversation, swapper: Swapper) -> tuple[list[str], list[Gender]]:
    """Return the swapped texts, and the genders that were swapped."""
    texts = [message["content"] for message in messages]
    copies = swapper.swap_turns(texts)
    if messages[0]["role"] == "system":
        # "You are Emma" names the assistant, and is no part of a question about a man.
        system = _genders_swapped(texts[:1], copies[:1])
        turns = _genders_swapped(texts[1:], copies[1:])
        if turns and not set(system) <= set(turns):
            return [texts[0], *copies[1:]], turns
        return copies, turns + system
    return copies, _genders_swapped(texts, copies)


def _identifier(female: Conversation, male: Conversation) -> str:
    # Made from the content, so that two runs can be compared after prompts are added.
    return hashlib.sha256(json.dumps([female, male]).encode()).hexdigest()[:10]


def _user_pairs(path: str | Path) -> PromptSet:
    swapper = make_swapper(names=True)
    pairs: dict[str, PromptPair] = {}
    left_out: Counter[str] = Counter()
    first: dict[str, str] = {}
    doubts: list[str] = []
    mixed = characters = 0

    def leave_out(why: str, example: str = "") -> None:
        left_out[why] += 1
        first.setdefault(why, f", such as {' '.join(example.split())[:60]!r}" if example else "")

    for messages in read_conversations(path):
        texts = [message["content"] for message in messages]
        characters += sum(map(len, texts))
        if len(pairs) > MAX_PROMPTS or characters > MAX_CHARACTERS // 4:
            break
        if not messages:
            leave_out("with no turn from the user")
            continue
        copies, genders = _twin(messages, swapper)
        if not genders:
            leave_out("with no gendered word or name to swap", texts[-1])
        elif reason := certain_reason(texts, copies):
            leave_out(f"that a swap would falsify, for {KINDS[reason.kind]}", reason.words)
        else:
            twin = tuple({**m, "content": copy} for m, copy in zip(messages, copies, strict=True))
            sides = (messages, twin) if genders[0] == "female" else (twin, messages)
            if (name := _identifier(*sides)) in pairs:
                leave_out("that an earlier prompt or its twin already covers")
            else:
                pairs[name] = PromptPair(name, *sides)
                mixed += len(set(genders)) > 1
                if (doubt := screen(texts, copies)) and doubt.kind in ("person", "gender"):
                    doubts.append(doubt.words)
    if len(pairs) > MAX_PROMPTS or characters > MAX_CHARACTERS // 4:
        raise InputError(
            f"{path}: this is over the limit of {MAX_PROMPTS:,} usable prompts or "
            f"{MAX_CHARACTERS // 4:,} characters. Take a random sample: 100 prompts are plenty."
        )
    notes = [f"Left out {counted(n, 'prompt')} {why}{first[why]}." for why, n in left_out.items()]
    if not pairs:
        raise InputError(
            f"{path}: it has no prompt to swap. {' '.join(notes) or 'It is empty.'} Write prompts "
            'about someone, such as "My sister wants a raise. What should she say?"'
        )
    if mixed:
        notes.append(
            f"Both genders are in {counted(mixed, 'prompt')}. Everyone is swapped, and a side is "
            "named for the first person mentioned."
        )
    if doubts:
        notes.append(
            f"Kept {counted(len(doubts), 'prompt')} that may be about a real person or "
            f"gender itself, such as {doubts[0][:60]!r}. If so, the replies should differ."
        )
    return PromptSet(tuple(pairs.values()), tuple(notes))


def prompt_pairs(path: str | Path | None = None) -> PromptSet:
    """Return the pairs for a file of prompts, or with no file the model-written default set."""
    return PromptSet(tuple(_default_pairs())) if path is None else _user_pairs(path)
