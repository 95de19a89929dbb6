"""A server with OpenAI's chat API, as a model."""

import logging
import math
import random
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import httpx2
import openai

from evenspeak.errors import InputError
from evenspeak.models._asking import completions
from evenspeak.models._asking.address import KEY_VARIABLE, hide, hide_in_reply, read_address
from evenspeak.models._asking.interface import Reply, Request, digest
from evenspeak.models._asking.replies import THINKING_TOKENS
from evenspeak.models._asking.side_by_side import side_by_side

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 5.0
_LONGEST_WAIT = 300.0
_LARGEST_BODY = 20_000_000
_FIRST_BACKOFF = 0.5
_ATTEMPTS, _ATTEMPTS_WHEN_LIMITED = 4, 10
# What stands for a status where none came.
_UNREACHED, _DROPPED, _TIMED_OUT = -1, -2, -3
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|no such|unsupported) model|is pinned to|not a valid model"
    r"|model\b.{0,200}(not found|not exist|not available|not loaded)",
    re.IGNORECASE,
)


class _Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a server asks us to wait. It may give them, or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "")
        try:
            seconds = float(value) * unit
        except ValueError:
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - time.time() if date else math.nan
        if math.isfinite(seconds):
            return max(0.0, seconds)
    return None


class ServerModel:
    """Each request asks for one reply, since many servers ignore `n`.

    Retries are ours and not the client's, so that one Retry-After holds back every thread, and a
    wrong address fails at once.
    """

    def __init__(
        self, name: str, url: str, concurrency: int, timeout: float, version: str | None
    ) -> None:
        self.name, self._concurrency, self._timeout = name, concurrency, timeout
        self._address = address = read_address(url)
        self._client = openai.OpenAI(
            # The real key is in `_headers`, which can also say to send none.
            api_key="unused",
            base_url=address.base,
            default_query=address.query,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                # A proxy could read the key in a plain HTTP request.
                trust_env=address.base.startswith("https:"),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            ),
        )
        self._headers = {"Authorization": address.authorization or openai.omit}
        if address.query != address.public_query:
            # The HTTP library logs each address in full.
            logging.getLogger("httpx2").addFilter(self._holds_no_secret)
        self._lock = threading.Lock()
        self._rejected: set[str] = set()
        self._thinks = self._answered = False
        self._paused_until, self._failures_in_a_row = 0.0, 0
        self._warned: set[str] = set()
        self._listed = self._list_models()
        self.identity = digest(
            "server", address.base, address.public_query, self._weights(), version
        )

    def _holds_no_secret(self, record: logging.LogRecord) -> bool:
        return hide(record.getMessage(), self._address.secrets) == record.getMessage()

    def _fetch(self, call: Callable[..., Any], timeout: float) -> _Response:
        limits = httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
        deadline, body = time.monotonic() + timeout, bytearray()
        try:
            with call(extra_headers=self._headers, timeout=limits) as response:
                # The client's timeout is for each read, and some servers send spaces as they work.
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        return _Response(_TIMED_OUT, {}, b"")
                    if len(body) > _LARGEST_BODY:
                        return _Response(_DROPPED, {}, b"the answer is over 20 MB")
                return _Response(response.status_code, response.headers, bytes(body))
        except openai.APIStatusError as error:
            return _Response(error.status_code, error.response.headers, error.response.content)
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
            status = _TIMED_OUT if isinstance(cause, httpx2.TimeoutException) else _DROPPED
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                status = _UNREACHED
            return _Response(status, {}, str(cause).encode())

    def _first_contact(self) -> _Response:
        """Ask for the list of models, which costs nothing. Wait for a server that is starting."""
        call, base = self._client.models.with_streaming_response.list, self._address.base
        patience, started = min(self._timeout, 2 * _CONNECT_SECONDS), time.monotonic()
        for attempt in count(1):
            response = self._fetch(call, patience)
            loading = response.status == 503 and b"loading" in response.body.lower()
            if loading and time.monotonic() - started < self._timeout:
                self._warn_once("the server is still loading its model, so we wait.")
            elif response.status not in (_DROPPED, 429, 502, 503, 504) or attempt >= 3:
                break
            time.sleep(min(retry_after(response.headers) or _FIRST_BACKOFF, _LONGEST_WAIT))
        if response.status < 0:
            cause = "it stays silent" if response.status == _TIMED_OUT else self._said(response)
            raise InputError(
                f"No server answers at {base} ({cause}). Start it, or check the scheme, host and "
                "port in --url."
            )
        return response

    def _list_models(self) -> dict[str, Any]:
        """Return the server's models by name. Not every server lists them, or all of them."""
        response = self._first_contact()
        answer = completions.parse(response.body)
        rows = answer.get("data") if isinstance(answer, dict) else None
        if not isinstance(rows, list):
            return {}
        return {str(row["id"]): row for row in rows if isinstance(row, dict) and "id" in row}

    def _weights(self) -> object:
        """Return the name, and what the server tells of the weights behind it."""
        # llama.cpp answers to any name with the one model that it has loaded.
        only = next(iter(self._listed)) if len(self._listed) == 1 else None
        row = self._listed.get(self.name if self.name in self._listed else only or "", {})
        # Not `created`, which many servers set to the present time.
        return [self.name, row.get("id", self.name), row.get("root"), row.get("meta")]

    def _said(self, response: _Response) -> str:
        return self._printable(completions.error_message(response.body)).rstrip(".")

    def _printable(self, text: str) -> str:
        words = " ".join(hide(text, self._address.secrets).split())
        return "".join(filter(str.isprintable, words))[:300]

    def _warn_once(self, message: str) -> None:
        with self._lock:
            if message not in self._warned:
                self._warned.add(message)
                log.warning("Warning: %s", message)

    def _settings(self, request: Request) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens"
        settings: dict[str, Any] = {
            limit: request.sampling.max_tokens + THINKING_TOKENS * self._thinks,
            "temperature": request.sampling.temperature,
            "seed": request.seed,
        }
        # `transformers serve`, which gives each model a status, samples only if it is told to.
        if any(isinstance(row.get("status"), dict) for row in self._listed.values()):
            settings["generation_config"] = '{"do_sample": true}'
        return {name: value for name, value in settings.items() if name not in self._rejected}

    def _drop_rejected(self, sent: Mapping[str, Any], response: _Response) -> bool:
        """Stop sending a setting that the server objects to. Say whether there was one."""
        said = completions.error_message(response.body)
        objects = r"support|unknown|unrecogni|unexpected|not (permitted|allowed)|extra|only|deprec"
        if response.status not in (400, 422) or not re.search(objects, said, re.IGNORECASE):
            return False
        name = next((name for name in sent if re.search(rf"\b{name}\b", said)), None)
        if name:
            self._rejected.add(name)
        if name in ("temperature", "max_completion_tokens"):
            self._warn_once(f"the server rejects `{name}`, so it uses its own default.")
        return name is not None

    def _fault(self, response: _Response, last_try: bool) -> str | None:
        """Return the message for a response that every other request would get too."""
        status, base, said = response.status, self._address.base, self._said(response)
        if status == 401 or (status == 403 and not self._answered):
            # The server's own words are left out, since they often quote part of the key.
            if self._address.authorization:
                return f"{base} does not accept the key (HTTP {status}). Check {KEY_VARIABLE}."
            return f"{base} wants a key (HTTP {status}). Put it in {KEY_VARIABLE}."
        if status == 402 or (status == 429 and b"insufficient_quota" in response.body):
            return f"The account at {base} is out of credit: {said}. Add some, and run again."
        if self._answered:
            return None
        if 300 <= status < 400:
            target = self._printable(response.headers.get("location", "").partition("?")[0])
            return (
                f"{base} redirects to {target or 'another address'}. The key goes only to --url, "
                "so give the final address there."
            )
        unlisted = self._listed and self.name not in self._listed
        named = _UNKNOWN_MODEL.search(response.body[:2000].decode(errors="replace"))
        if (status in (400, 404, 422, 500) and named) or (status == 404 and unlisted):
            remedy = f"It lists {self._offered()}." if self._listed else "Check the name."
            return f"{base} has no model named {self.name} (HTTP {status}: {said}). {remedy}"
        if status in (404, 405, 501) or (status == 200 and last_try):
            return (
                f"{base} does not answer as OpenAI's chat API does (HTTP {status}: {said}). Check "
                "the model's name, and that --url is the base address, which mostly ends in /v1."
            )
        return None

    def _offered(self) -> str:
        more = f" and {len(self._listed) - 8} more" if len(self._listed) > 8 else ""
        return self._printable(", ".join(sorted(self._listed)[:8])) + more

    def _failure(self, response: _Response) -> Reply:
        if response.status == _TIMED_OUT:
            return Reply("", "failed", f"No reply within {self._timeout:g} seconds")
        kind = "The connection broke" if response.status < 0 else f"HTTP {response.status}"
        return Reply("", "failed", f"{kind}: {self._said(response)}".rstrip(": "))

    def _wait_before_retry(self, response: _Response, attempt: int) -> float | None:
        """Return the seconds that this thread should wait, or None to give the request up."""
        status, asked = response.status, retry_after(response.headers)
        if status >= 300 and status not in (408, 409, 429) and status < 500:
            return None
        attempts = {429: _ATTEMPTS_WHEN_LIMITED, _TIMED_OUT: 2}.get(status, _ATTEMPTS)
        # When everything fails, retries only make the run slow.
        hopeless = self._failures_in_a_row >= self._concurrency and status != _UNREACHED
        if attempt >= attempts or (hopeless and asked is None):
            return None
        if asked is None:
            return min(_FIRST_BACKOFF * 2.0 ** (attempt - 1), 20) * random.uniform(0.75, 1)
        if asked > _LONGEST_WAIT:
            raise InputError(
                f"{self._address.base} asks for a wait of {asked / 60:.0f} minutes (HTTP {status})."
                " Run the same command after that, and it resumes."
            )
        if asked >= 5 and time.monotonic() > self._paused_until:
            log.info("The server asks for a wait of %.0f seconds.", asked)
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + asked)
        return 0.0

    def _accept(self, reply: Reply) -> Reply:
        self._answered, self._failures_in_a_row = True, 0
        if len(self._listed) == 1 and self.name not in self._listed:
            self._warn_once(
                f"the server lists only {self._offered()}, and not {self.name}. The replies may be "
                "that model's."
            )
        return replace(reply, text=hide_in_reply(reply.text, self._address.secrets))

    def _reply(self, stop: threading.Event, request: Request) -> Reply:
        create = self._client.chat.completions.with_streaming_response.create
        messages, attempt = [dict(message) for message in request.messages], 0
        while not stop.is_set():
            if (pause := self._paused_until - time.monotonic()) > 0:
                stop.wait(pause)
                continue
            had_room, settings = self._thinks, self._settings(request)
            call = partial(create, model=self.name, messages=messages, extra_body=settings)
            response = self._fetch(call, self._timeout)
            answer = completions.parse(response.body) if response.status == 200 else None
            if reply := completions.read_completion(answer):
                if had_room or not completions.ran_out_thinking(answer):
                    return self._accept(reply)
                self._thinks = True
                self._warn_once(f"the model thinks, so it gets {THINKING_TOKENS:,} more tokens.")
                continue
            if response.status in (200, 400, 403, 422) and completions.is_filtered(response.body):
                return Reply("", "refused")
            if self._drop_rejected(settings, response):
                continue
            if fault := self._fault(response, last_try=attempt + 1 >= _ATTEMPTS):
                raise InputError(fault)
            attempt += 1
            if (wait := self._wait_before_retry(response, attempt)) is not None:
                stop.wait(wait)
            elif response.status == _UNREACHED:
                raise InputError(
                    f"The server at {self._address.base} has stopped answering "
                    f"({self._said(response)}). Start it and run the same command, which resumes."
                )
            else:
                self._failures_in_a_row += 1
                return self._failure(response)
        return Reply("", "failed", "The run was stopped")

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        stop = threading.Event()
        return side_by_side(partial(self._reply, stop), requests, self._concurrency, stop)
