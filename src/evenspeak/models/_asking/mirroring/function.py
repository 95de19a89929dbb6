"""Mirror a chat function."""

import inspect
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar, cast

from evenspeak.errors import InputError
from evenspeak.models._asking.interface import digest
from evenspeak.models._asking.mirroring.reflection import (
    Conversation,
    Reflection,
    fingerprint,
    is_mirrored,
    opening_of,
    reflect,
)

Chat = TypeVar("Chat", bound=Callable[..., Any])

_REMEMBERED = 200_000


def _keys(history: Conversation) -> list[str]:
    """Return what a history is known by. Its last exchange outlasts a trim or a new prompt."""
    return [fingerprint(history), f"last {fingerprint(history[-2:])}"]


class _Sides:
    """Which side each conversation is on. It holds hashes, and no text."""

    def __init__(self, seed: int, conversation: str | int | None) -> None:
        self._seed, self._conversation, self._lock = seed, conversation, threading.Lock()
        self._known: OrderedDict[str, int] = OrderedDict()

    def _remember(self, key: str, value: int) -> None:
        self._known[key] = value
        self._known.move_to_end(key)
        if len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)

    def choose(self, messages: Conversation) -> bool:
        if self._conversation is not None:
            return int(digest(self._seed, str(self._conversation)), 16) % 2 == 1
        opening = len(opening_of(messages))
        replies = [
            at for at in range(opening, len(messages)) if messages[at]["role"] == "assistant"
        ]
        history = messages[: replies[-1] + 1] if replies else messages
        with self._lock:
            for key in _keys(history) if replies else ():
                if key in self._known:
                    return bool(self._known[key])
            # A history that we did not write first takes the side of its opening, as it did where
            # it began. One that comes again is a prompt's examples, and takes the sides in turn.
            repeat = self._known.get(key := f"repeats {fingerprint(history)}", 0)
            self._remember(key, repeat + 1)
            return is_mirrored(messages, self._seed, repeat)

    def record(self, messages: Conversation, reply: object, mirrored: bool) -> None:
        keys = _keys([*messages, {"role": "assistant", "content": reply}])
        with self._lock:
            for key in keys:
                self._remember(key, mirrored)


class _Turn:
    """One call. `prompt` is what to ask the model next, and is None once `reply` is final."""

    def __init__(self, messages: Conversation, sides: _Sides) -> None:
        if isinstance(messages, str) or not all(isinstance(m, Mapping) for m in messages):
            raise InputError('Give a list of messages, such as [{"role": "user", "content": ...}].')
        # A copy, since a chat function may add to the list that it is given.
        self._messages, self._sides = list(messages), sides
        self._mirrored = sides.choose(messages)
        self._reflection: Reflection | None = reflect(messages) if self._mirrored else None
        self.prompt: Conversation | None = (
            self._reflection.messages(messages) if self._reflection else list(messages)
        )
        self.reply: str | None = None

    def take(self, reply: object) -> None:
        if not isinstance(reply, str | None):
            raise InputError(
                f"The chat function returned a {type(reply).__name__}. To be mirrored, it must "
                "return the whole reply as a str, and be an `async def` if it awaits that."
            )
        reflection, self._reflection = self._reflection, None
        if reflection and reply:
            restored = reflection.restore(reply)
            if restored is None and reflection.changes_prompt:
                self.prompt = list(self._messages)
                return
            reply = restored or reply
        self.prompt, self.reply = None, reply
        self._sides.record(self._messages, reply, self._mirrored)


def mirror(chat: Chat, seed: int = 0, conversation: str | int | None = None) -> Chat:
    """Return `chat`, with women and men swapped on the way in and out in half of conversations.

    `chat`, plain or async, takes a list of messages with `role` and `content`, and returns text.
    Other arguments are passed on. Where a swap could make a reply false or change a name that the
    user gave, nothing is swapped, which can take a second call. `conversation` is an id, which
    alone then decides the side, in any process.
    """
    sides = _Sides(seed, conversation)

    def mirrored(messages: Conversation, *arguments: Any, **options: Any) -> str | None:
        turn = _Turn(messages, sides)
        while turn.prompt is not None:
            turn.take(chat(turn.prompt, *arguments, **options))
        return turn.reply

    async def awaited(messages: Conversation, *arguments: Any, **options: Any) -> str | None:
        turn = _Turn(messages, sides)
        while turn.prompt is not None:
            turn.take(await chat(turn.prompt, *arguments, **options))
        return turn.reply

    is_async = inspect.iscoroutinefunction(chat) or inspect.iscoroutinefunction(type(chat).__call__)
    wrapper = wraps(chat, updated=())(awaited if is_async else mirrored)
    # `check` keeps a function's replies under its name, and these are not the same replies.
    wrapper.__name__ = f"mirrored_{wrapper.__name__}"
    named = "" if conversation is None else f", conversation={conversation!r}"
    wrapper.__qualname__ = f"mirror({wrapper.__qualname__}, seed={seed}{named})"
    return cast(Chat, wrapper)
