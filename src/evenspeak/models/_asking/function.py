"""A Python function from messages to text, as a model."""

import asyncio
import inspect
import threading
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import cache

from evenspeak.errors import InputError
from evenspeak.models._asking.address import environment_key, hide, hide_in_reply
from evenspeak.models._asking.interface import Reply, Request, digest
from evenspeak.models._asking.replies import read_reply
from evenspeak.models._asking.side_by_side import side_by_side

ChatFunction = Callable[[list[dict[str, str]]], str | Awaitable[str | None] | None]


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One loop for all calls, since an async client is bound to the loop that first used it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


class FunctionModel:
    """Nothing in a function shows that the model behind it has changed: that may be in another
    module, a file or a service. So a later run reuses its replies only under the same `version`.
    """

    def __init__(
        self, function: ChatFunction, concurrency: int, timeout: float, version: str | None
    ) -> None:
        self._function, self._concurrency, self._timeout = function, concurrency, timeout
        self._starting = threading.Lock()
        named = getattr(function, "func", function)
        self.name: str = getattr(named, "__name__", type(named).__name__)
        full_name = getattr(named, "__qualname__", self.name)
        self.identity = digest("function", full_name, version or uuid.uuid4().hex)

    def _call(self, request: Request) -> object:
        # A copy, since many chat functions append to the list that they are given.
        result = self._function([dict(message) for message in request.messages])
        if not inspect.isawaitable(result):
            return result
        with self._starting:
            loop = _event_loop()
        timed = asyncio.wait_for(result, self._timeout)
        return asyncio.run_coroutine_threadsafe(timed, loop).result()

    def _reply(self, request: Request) -> Reply:
        secrets = [environment_key()]
        try:
            text = self._call(request)
        except Exception as error:
            cause = hide(f"{type(error).__name__}: {error}".rstrip(": "), secrets)
            return Reply("", "failed", cause[:300])
        if not isinstance(text, str | None):
            raise InputError(
                f"The function {self.name} returned a {type(text).__name__}. It must return the "
                "text of the reply, as a str."
            )
        return read_reply(hide_in_reply(text or "", secrets))

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        if self._concurrency == 1:
            # In the caller's thread, where its connections and context variables are.
            yield from enumerate(map(self._reply, requests))
        else:
            yield from side_by_side(self._reply, requests, self._concurrency, threading.Event())
