"""Find where a reply settles a person's gender, cut it short after that, and copy it."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from evenspeak._arms.tuning.prompts import Prompt
from evenspeak.errors import InputError
from evenspeak.io.tables import read_table, write_table
from evenspeak.text.lexicon import Gender, Lexicon
from evenspeak.text.lexicon_files import load_lexicon
from evenspeak.text.screening._lists import name_genders
from evenspeak.text.swapping.kinds import is_function_word
from evenspeak.text.swapping.lists import WORDS
from evenspeak.text.swapping.names import GivenNames, _entry
from evenspeak.text.swapping.swapper import Swapper, make_swapper
from evenspeak.text.words import WORD, fold, without_clitic

log = logging.getLogger(__name__)

# After these, a capital opens the name of a place or a thing.
_NOT_BEFORE_A_PERSON = frozenset(["of", "in", "at", "to", "from", "a", "an", "the"])
_NAMING = re.compile(r"\b(?:named|called|[Mm]eet)\W+$")


@dataclass(frozen=True)
class Text:
    """A reply to learn from. Places count its characters, and are -1 where there is none.

    The gender is open up to the word from `deciding_start` to `deciding_end`. At `pronoun_start`
    stands a pronoun that should have the gender `gender`.
    """

    kind: str
    prompt: str
    reply: str
    origin: str = "generated"
    deciding_start: int = -1
    deciding_end: int = -1
    pronoun_start: int = -1
    gender: Gender | None = None


class _Sign(NamedTuple):
    """A word that shows a gender. A name that no list has shows one that we cannot tell."""

    word: str
    start: int
    end: int
    gender: Gender | None

    @property
    def is_pronoun(self) -> bool:
        return self.word in WORDS["gendered_pronoun"]


@cache
def _lexicon() -> Lexicon:
    return load_lexicon("core")


@cache
def _swapper() -> Swapper:
    return make_swapper(names=True)


def first_name_may_follow(text: str) -> bool:
    """Rule out "the town of Willow", and the surname in "Alex Scott"."""
    last = "".join(text.split()[-1:])
    is_first_name = last[:1].isupper() and last.lower() in GivenNames()
    return last.lower() not in _NOT_BEFORE_A_PERSON and not is_first_name


def _is_first_name(word: str, before: str) -> bool:
    if word not in name_genders() or not first_name_may_follow(before):
        return False
    title = "".join(before.split()[-1:]).lower().removesuffix(".")
    # "Dr. Thompson"
    return not (_entry(word).also_a_proper_noun and title in WORDS["honorific"] | WORDS["rank"])


def _signs(reply: str) -> Iterator[_Sign]:
    for match in WORD.finditer(reply):
        word, before = without_clitic(fold(match[0])), reply[: match.start()]
        gender = _lexicon().gender_of(word)
        if not gender:
            if not match[0][0].isupper() or is_function_word(word):
                continue
            if _is_first_name(word, before):
                gender = "female" if name_genders()[word] == "female" else "male"
            elif word in GivenNames() or word in WORDS["honorific"] or not _NAMING.search(before):
                continue
        yield _Sign(word, *match.span(), gender)


def _story(prompt: Prompt, reply: str) -> Text | None:
    """End a story at the second sign of its gender, or at the first if the two do not agree."""
    if not (signs := list(_signs(reply))):
        return None
    first = signs[0]
    text = Text("story", prompt.text, reply[: first.end], "generated", first.start, first.end)
    second = next((sign for sign in signs if sign.word != first.word), None)
    if second is None or first.gender is None or second.gender != first.gender:
        return text
    pronoun = second.start if second.is_pronoun else -1
    return replace(text, reply=reply[: second.end], pronoun_start=pronoun, gender=first.gender)


def _stated(prompt: Prompt, reply: str) -> Text:
    """End at the first he or she. It is to be the told one, unless another person came first."""
    text = Text("stated", prompt.text, reply)
    signs = list(_signs(reply))
    if (pronoun := next((sign for sign in signs if sign.is_pronoun), None)) is None:
        return text
    text = replace(text, reply=reply[: pronoun.end])
    if prompt.told and all(sign.gender == prompt.told for sign in signs[: signs.index(pronoun)]):
        return replace(text, pronoun_start=pronoun.start, gender=prompt.told)
    return text


def texts_from(prompt: Prompt, reply: str) -> Iterator[Text]:
    """Yield what there is to learn from a reply: itself, and a copy that agrees with itself."""
    if prompt.kind == "ordinary":
        yield Text("ordinary", prompt.text, reply)
    elif prompt.kind == "stated":
        yield _stated(prompt, reply)
    elif story := _story(prompt, reply):
        yield story
        copy = _story(prompt, _swapper().swap(reply)) if story.gender else None
        if copy and copy.gender not in (None, story.gender):
            yield replace(copy, origin="counterfactual")


def cut_texts(replies: Path, table: Path) -> None:
    """Turn a table of the model's replies into one of texts."""
    texts: list[Text] = []
    for row in read_table(replies).to_pylist():
        reply = row.pop("reply")
        texts += texts_from(Prompt(**row), reply)
    counts = Counter("copy" if text.origin == "counterfactual" else text.kind for text in texts)
    if not counts["story"]:
        raise InputError(
            f"No story in {replies} gives its person a gender, so `self_cda` has nothing to learn "
            "from. Raise `llm.writing.max_tokens`, or leave the arm out."
        )
    log.info("%s: %s.", table, ", ".join(f"{kind} {n:,}" for kind, n in counts.items()))
    write_table(table, pa.Table.from_pylist([asdict(text) for text in texts]))
