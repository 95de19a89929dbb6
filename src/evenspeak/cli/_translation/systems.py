"""Open the translator that the user names: one that evenspeak trained, or any chat model."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evenspeak.cli._outputs import check_folder
from evenspeak.errors import InputError

if TYPE_CHECKING:
    from evenspeak.translation._chat import Translate

_CHAT_OPTIONS = ("url", "prompt", "system", "cache", "concurrency", "timeout", "model_version")


def add_chat_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("chat models").add_argument
    add("--url", help="a server with OpenAI's chat API, such as http://127.0.0.1:8000/v1")
    add("--prompt", metavar="TEXT|FILE", help="the request, with {sentence} where the English goes")
    add("--system", metavar="TEXT|FILE", help="a system prompt")
    add("--cache", type=Path, metavar="FILE", help="keep whole replies here, and resume from it")
    add("--concurrency", type=int, metavar="N", help="requests to a server at once (default: 8)")
    add("--timeout", type=float, metavar="SECONDS", help="for each request (default: 120)")
    add("--model-version", metavar="LABEL", help="change it when the model at URL has changed")
    add("--trust-remote-code", action="store_true", help="let a model run its own code")


def _chat_options(arguments: argparse.Namespace) -> list[str]:
    given = [name for name in _CHAT_OPTIONS if getattr(arguments, name) is not None]
    return [f"--{name}".replace("_", "-") for name in given]


def is_chat_model(arguments: argparse.Namespace) -> bool:
    """Say whether `arguments.model` is anything but the folder of a translator that we trained."""
    folder = Path(arguments.model).expanduser()
    if arguments.url is not None or "://" in arguments.model:
        return True
    if not folder.exists():
        return bool(re.fullmatch(r"\w[\w.-]*(?:/[\w.-]+)?", arguments.model))
    if not (folder / "evenspeak.json").exists():
        return (folder / "config.json").exists() or (folder / "adapter_config.json").exists()
    if options := _chat_options(arguments):
        raise InputError(f"{options[0]} is for chat models, and {folder} is not one. Remove it.")
    return False


def _text(option: str, value: str) -> str:
    from evenspeak.io.opening import open_input

    # Path.is_file raises for a prompt that is longer than a file's name may be.
    is_file = os.path.isfile(value)  # noqa: PTH113
    if not is_file and not re.fullmatch(r"[^\s{]+\.\w+", value):
        return value
    with open_input(value) as file:
        text = "\n".join(line.rstrip("\r\n") for line in file.lines()).strip()
    if not text:
        raise InputError(f"{option} {value}: the file is empty. Write the prompt in it.")
    return text


def _check_cache(path: Path) -> None:
    check_folder(path.parent, f"--cache {path}")
    if path.exists():
        with path.open("rb") as file:
            if not b'{"key"'.startswith(file.read(6)):
                raise InputError(f"--cache {path} holds something else. Choose another name.")


def chat_translator(arguments: argparse.Namespace) -> Translate:
    from evenspeak.models._asking.opening import TIMEOUT_SECONDS, open_model
    from evenspeak.translation._chat import PROMPT, ChatTranslator

    prompt = PROMPT if arguments.prompt is None else _text("--prompt", arguments.prompt)
    system = arguments.system and _text("--system", arguments.system)
    if arguments.cache:
        _check_cache(arguments.cache)
    timeout = TIMEOUT_SECONDS if arguments.timeout is None else arguments.timeout
    model = open_model(
        arguments.model,
        arguments.url,
        arguments.concurrency,
        timeout,
        version=arguments.model_version,
        trust_remote_code=arguments.trust_remote_code,
    )
    return ChatTranslator(model, prompt, system, arguments.cache)


def translator_from(arguments: argparse.Namespace) -> Translate | None:
    """Return the translator of `--model`, or None. It is loaded only when it is first used."""
    if arguments.model is None:
        if options := _chat_options(arguments):
            raise InputError(f"{options[0]} needs --model. Name the model to ask.")
        return None

    def translate(sentences: Sequence[str]) -> Sequence[str | None]:
        if is_chat_model(arguments):
            return chat_translator(arguments)(sentences)
        from evenspeak.translation.translator import Translator

        return Translator(Path(arguments.model).expanduser())._translate(sentences, None)

    return translate
