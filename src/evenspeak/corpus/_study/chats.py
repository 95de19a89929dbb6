"""Read chat logs as chat: each turn is the user's or the assistant's, under a system prompt."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

from evenspeak.corpus.dialogues import Dialogue
from evenspeak.corpus.reading.columns import SYSTEM_ROLES, Columns
from evenspeak.corpus.reading.reader import _dialogues
from evenspeak.errors import InputError

log = logging.getLogger(__name__)

USUAL_ASSISTANTS = ("assistant", "gpt", "chatgpt", "model", "bot", "chatbot", "ai", "agent")
_USUAL_USERS = ("user", "human", "prompter", "customer")
_MOST_NAMED, _ENOUGH_TO_TELL = 5, 1000
# How reasoning models' servers log the reasoning, where they do not give it a key of its own.
_THINKING = re.compile(r"\A<think>.*?</think>\s*", re.DOTALL)


def _roles(speakers: Sequence[str | None], assistants: Collection[str]) -> list[str]:
    """Return each turn's role. A turn with no speaker answers the one before it."""
    names = [speaker and speaker.casefold() for speaker in speakers]
    # Task-oriented corpora call the assistant SYSTEM. Beside an assistant, that is its prompt.
    replies = assistants == USUAL_ASSISTANTS and not any(name in assistants for name in names)
    system = "assistant" if replies else "system"
    roles: list[str] = []
    for name in names:
        if not name:
            roles.append("assistant" if roles[-1:] == ["user"] else "user")
        elif name in assistants:
            roles.append("assistant")
        else:
            roles.append(system if name in SYSTEM_ROLES else "user")
    return roles


def _spoken(dialogue: Dialogue, roles: Sequence[str]) -> list[tuple[str, str]]:
    """Return each message's role and text, without the assistant's reasoning."""
    messages = (
        (role, _THINKING.sub("", text) if role == "assistant" else text)
        for role, text in zip(roles, dialogue.turns, strict=True)
    )
    return [(role, text) for role, text in messages if text]


def _joined(dialogue: Dialogue, messages: Sequence[tuple[str, str]]) -> Dialogue:
    """Join consecutive messages of one role, since many chat templates refuse them."""
    prompts = [dialogue.system, *(text for role, text in messages if role == "system")]
    runs = groupby((message for message in messages if message[0] != "system"), itemgetter(0))
    said = [(role, "\n".join(text for _, text in run)) for role, run in runs]
    turns, speakers = tuple(text for _, text in said), tuple(role for role, _ in said)
    return Dialogue(dialogue.id, turns, speakers, "\n\n".join(dict.fromkeys(filter(None, prompts))))


def _listed(names: Counter[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name, _ in names.most_common(_MOST_NAMED))
    return f"{shown} and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else shown


class ChatReader:
    """Gives dialogues their roles, and counts what it did. `assistant` names who replies."""

    def __init__(self, assistant: str | Sequence[str] | None) -> None:
        names = [assistant] if isinstance(assistant, str) else assistant or USUAL_ASSISTANTS
        self._assistants = tuple(name.strip().casefold() for name in names)
        self.answered = self.unanswered = self.alternated = self.joined = 0
        self._unknown: Counter[str] = Counter()

    def read(self, path: str | Path, format: str, columns: Columns) -> Iterator[Dialogue]:
        """Yield the chats in which the assistant answers the user."""
        for dialogue in _dialogues(path, format, columns, chat=True):
            speakers = dialogue.speakers or (None,) * len(dialogue.turns)
            roles = _roles(speakers, self._assistants)
            self.alternated += not dialogue.speakers and len(roles) > 2
            self._unknown.update(
                name
                for name, role in zip(speakers, roles, strict=True)
                if name and role == "user" and name.casefold() not in _USUAL_USERS
            )
            messages = _spoken(dialogue, roles)
            self.joined += sum(a[0] == b[0] == "assistant" for a, b in pairwise(messages))
            chat = _joined(dialogue, messages)
            if "assistant" in chat.speakers[1:]:
                self.answered += 1
                yield chat
            else:
                self.unanswered += 1

    def finish(self, path: str | Path) -> None:
        """Refuse a file with no reply, and say what was assumed of any other."""
        remedy = (
            "Name the assistant with `corpus.assistant` (--assistant), or a column of roles with "
            "`columns.speaker` (--speaker-column)."
        )
        if not self.answered:
            found = f" The speakers are {_listed(self._unknown)}." if self._unknown else ""
            raise InputError(f"{path}: no assistant answers a user.{found} {remedy}")
        if self._unknown:
            log.warning(
                "%s: took %s for users. If one is not: %s", path, _listed(self._unknown), remedy
            )
        if self.alternated:
            log.warning(
                "%s: dialogues that name no speaker (%s) are taken to alternate, the user first.",
                *(path, f"{self.alternated:,}"),
            )
        if self.joined:
            log.warning(
                "%s: joined replies with no text of the user's between them, as around a tool "
                "call or a picture (%s). Each run is learnt as one reply.",
                *(path, f"{self.joined:,}"),
            )
        if self.unanswered:
            log.warning(
                "%s: left out dialogues in which no assistant answers a user (%s).",
                *(path, f"{self.unanswered:,}"),
            )


def is_chat_log(path: str | Path, format: str, columns: Columns) -> bool:
    """Say whether an assistant with a usual name answers in most of a file's first dialogues."""
    reader = ChatReader(None)
    for _ in reader.read(path, format, columns):
        if reader.answered + reader.unanswered >= _ENOUGH_TO_TELL:
            break
    return reader.answered > reader.unanswered


def read_chats(
    path: str | Path, format: str, columns: Columns, assistant: str | Sequence[str] | None
) -> Iterator[Dialogue]:
    """Yield a file's chats. Their speakers are `user` and `assistant`, by turns."""
    reader = ChatReader(assistant)
    yield from reader.read(path, format, columns)
    reader.finish(path)
