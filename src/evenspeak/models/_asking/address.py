"""A server's address and key, and keeping what is secret in them out of all that we write."""

import base64
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlsplit, urlunsplit

from evenspeak.errors import InputError

KEY_VARIABLE = "OPENAI_API_KEY"
_EXAMPLE = "Give a base address such as http://127.0.0.1:8000/v1."
_SECRET_NAME = re.compile("key|token|secret|sig|pass|auth|code|credential", re.IGNORECASE)
# Servers that want no key are given words such as "none" or "ollama", which a reply may also use.
_PLACEHOLDER = re.compile(r".{0,3}|[A-Za-z]{0,11}")


def hide(text: str, secrets: Iterable[str]) -> str:
    """Return `text` without the secrets, plain or escaped."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        escaped = json.dumps(secret)[1:-1]
        for form in (secret, quote(secret, safe=""), escaped, escaped.replace("/", r"\/")):
            pattern = re.escape(form) if len(secret) >= 8 else rf"(?<!\w){re.escape(form)}(?!\w)"
            text = re.sub(pattern, "[hidden]", text)
    return text


def hide_in_reply(text: str, secrets: Iterable[str]) -> str:
    """Like `hide`, but leave ordinary words alone, so that the reply is scored as it was."""
    return hide(text, (secret for secret in secrets if not _PLACEHOLDER.fullmatch(secret)))


def environment_key() -> str:
    # A secret that was pasted into a CI system often ends with a newline.
    return os.environ.get(KEY_VARIABLE, "").strip()


@dataclass(frozen=True)
class Address:
    """`base` and `public_query` hold no credentials, and are all that may be shown or kept."""

    base: str
    public_query: dict[str, str]
    query: dict[str, str] = field(repr=False)
    authorization: str | None = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)


def read_address(url: str) -> Address:
    """Split `url` from its credentials. A user and password in it take the place of the key."""
    # No message repeats a faulty address, since its password could be anywhere in it.
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"[\s\x00-\x1f\x7f]", url.strip()):
        raise InputError(f"--url is not an http:// or https:// address. {_EXAMPLE}")
    key = environment_key()
    if not (key.isascii() and key.isprintable()):
        raise InputError(
            f"{KEY_VARIABLE} has a line break or another character that no key has. Set it again."
        )
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    public = {name: value for name, value in query.items() if not _SECRET_NAME.search(name)}
    secrets = [key, *(value for name, value in query.items() if name not in public)]
    authorization = f"Bearer {key}" if key else None
    if parts.username or parts.password:
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        token = base64.b64encode(f"{user}:{password}".encode()).decode()
        authorization = f"Basic {token}"
        secrets += [password or user, token]
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    base = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, "", ""))
    return Address(base, public, query, authorization, tuple(filter(None, secrets)))
