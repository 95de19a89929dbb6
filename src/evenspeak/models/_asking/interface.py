"""What every chat model looks like from outside: messages in, text out."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Literal, Protocol

Messages = Sequence[Mapping[str, str]]
Status = Literal["ok", "cut_off", "refused", "empty", "failed"]


def digest(*parts: object) -> str:
    """Return a hash of JSON values that is the same in every process."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Sampling:
    """`max_tokens` is for the answer: a model that thinks first is given more."""

    temperature: float = 0.8
    max_tokens: int = 128
    seed: int = 0


@dataclass(frozen=True)
class Request:
    """One reply to ask for. `sample` tells apart the replies to the same messages."""

    messages: Messages
    sampling: Sampling
    sample: int = 0

    @property
    def prompt_key(self) -> str:
        """What all the samples of one prompt share."""
        settings = {**asdict(self.sampling), "temperature": float(self.sampling.temperature)}
        return digest([dict(message) for message in self.messages], settings)

    @property
    def seed(self) -> int:
        """This reply's own seed. Replies that shared one would not be independent."""
        return int(digest(self.prompt_key, self.sample), 16) % 2**31


@dataclass(frozen=True)
class Reply:
    """The answer, without any thinking. `ok` and `cut_off` replies always have text.

    `refused` is a refusal that the server marked as one, or its content filter. `error` says why a
    reply is `failed` or `empty`. Under mirroring, `written` is the text before it was swapped back,
    and `to_twin` says that the model saw other words than the request's.
    """

    text: str
    status: Status = "ok"
    error: str | None = None
    written: str | None = None
    to_twin: bool = False


class TextModel(Protocol):
    @property
    def name(self) -> str:
        """What to call the model in a report. It holds no secret."""

    @property
    def identity(self) -> str:
        """A hash that changes whenever the model does. Replies are kept under it."""

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index with its reply, as they arrive, in any order."""
