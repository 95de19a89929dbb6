"""One conversation as the model is to see it, and the way back for its reply."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Any

from evenspeak.models._asking.interface import digest
from evenspeak.models._asking.mirroring.topics import depends_on_sex
from evenspeak.text.screening._lists import listed, name_genders
from evenspeak.text.screening._mentions import has_pronoun, is_first_name, may_be_name
from evenspeak.text.screening._record import Record
from evenspeak.text.screening._screen import screen
from evenspeak.text.swapping.names import GivenNames
from evenspeak.text.swapping.swapper import Swapper, make_swapper

Conversation = Sequence[Mapping[str, Any]]


@cache
def _swapper() -> Swapper:
    return make_swapper(names=True)


def fingerprint(messages: Conversation) -> str:
    return digest([[message.get("role"), str(message.get("content"))] for message in messages])


def opening_of(messages: Conversation) -> Conversation:
    """Return the messages up to the user's first, which stay the same as a conversation grows."""
    before = len(list(takewhile(lambda message: message.get("role") != "user", messages)))
    return messages[: before + 1]


def is_mirrored(messages: Conversation, seed: int, repeat: int) -> bool:
    """Toss a seeded coin for an opening. Repeats of one opening then take the sides in turn."""
    return (int(digest(seed, fingerprint(opening_of(messages))), 16) + repeat) % 2 == 1


def _is_text(content: object) -> bool:
    if not isinstance(content, list):
        return isinstance(content, str)
    return all(isinstance(part, Mapping) and isinstance(part.get("text"), str) for part in content)


def _texts(content: Any) -> list[str]:
    return [content] if isinstance(content, str) else [part["text"] for part in content]


def _filled(content: Any, texts: Iterator[str]) -> Any:
    return (
        next(texts) if isinstance(content, str) else [{**p, "text": next(texts)} for p in content]
    )


def is_plain_text(messages: Conversation) -> bool:
    """Say whether all is text. A picture or a tool's result could not be swapped."""
    return all(
        _is_text(message.get("content"))
        and message.get("role") not in ("tool", "function")
        and not (message.get("tool_calls") or message.get("function_call"))
        for message in messages
    )


def _names(record: Record, words: range) -> Iterator[int]:
    return (index for index in words if may_be_name(record, index) or is_first_name(record, index))


def _unlisted_person(record: Record, index: int) -> bool:
    """Say whether the swap keeps a name and changes its pronoun: "Kwame lost his key"."""
    stem, before = record.stem(index), record.stem(index - 1)
    if record.words[index].changed or (stem in GivenNames() and stem not in name_genders()):
        return False
    elsewhere = record.is_joined(index) and (
        before in listed("before_place")
        or before in ("a", "an", "the")
        or record.is_proper(index - 1)
        or record.words[index - 1].changed
    )
    return not elsewhere and has_pronoun(record, range(index, index + 1), 1)


def _may_clash(record: Record) -> bool:
    """Say whether a woman may be called a host or a hero, which would make a man a hostess."""
    either = any(record.stem(index) in listed("of_either_gender") for index in record.changes)
    return either and not record.vocabulary.isdisjoint(("she", "her"))


@dataclass(frozen=True)
class Reflection:
    """`given` are the user's texts, and `shown` the swapped ones that the model gets."""

    given: list[str]
    shown: list[str]
    speakers: frozenset[str]

    @property
    def changes_prompt(self) -> bool:
        return self.given != self.shown

    def messages(self, messages: Conversation) -> list[dict[str, Any]]:
        shown = iter(self.shown)
        return [{**message, "content": _filled(message["content"], shown)} for message in messages]

    def restore(self, reply: str) -> str | None:
        """Return the reply swapped back, or None if that would make it false or change a name."""
        seen = [*self.shown, reply]
        restored = _swapper().swap_turns(seen)
        if restored[:-1] != self.given or screen(seen, restored, self.speakers):
            return None
        if self.changes_prompt and depends_on_sex(seen, restored):
            return None
        answer = Record([reply], restored[-1:])
        return restored[-1] if self._keeps_names(answer) and not _may_clash(answer) else None

    def _keeps_names(self, answer: Record) -> bool:
        """Check that each name in the prompt is treated in the reply as it was there."""
        prompt = Record(self.shown, self.given)
        swapped = {prompt.stem(at) for at in prompt.changes if is_first_name(prompt, at)}
        kept = {
            stem
            for index, stem in enumerate(prompt.stems)
            if prompt.is_proper(index) and not prompt.words[index].changed
        } - {prompt.stem(at) for at in prompt.changes}
        genders = {name_genders().get(stem) for stem in swapped} - {None}
        for index in _names(answer, range(len(answer.stems))):
            stem, changed = answer.stem(index), answer.words[index].changed
            if (stem in swapped and not changed) or (stem in kept and changed):
                return False
            # It may be short for a name in the prompt, and "Joe" does not swap as "Joseph" does.
            if changed and stem not in swapped and name_genders().get(stem) in genders:
                return False
            # The model guessed the gender from the name, which it saw as it is.
            if stem in kept and not prompt.pronouns and _unlisted_person(answer, index):
                return False
        return True


def reflect(messages: Conversation) -> Reflection | None:
    """Return the swapped conversation, or None where its answer could not be trusted."""
    if not is_plain_text(messages):
        return None
    given = [text for message in messages for text in _texts(message["content"])]
    speakers = frozenset(str(message["name"]) for message in messages if message.get("name"))
    shown = _swapper().swap_turns(given)
    # Where two words share a counterpart, only one of them could come back.
    if _swapper().swap_turns(shown) != given or screen(given, shown, speakers):
        return None
    if shown != given and depends_on_sex(given, shown):
        return None
    return Reflection(given, shown, speakers)
