"""`evenspeak translation translate`."""

import argparse
import json
from pathlib import Path

from evenspeak.cli._translation.systems import chat_translator, is_chat_model
from evenspeak.errors import InputError


def _sentences(given: list[str]) -> list[str]:
    from evenspeak.io.opening import open_input

    if not given:
        with open_input("-") as file:
            given = list(file.lines())
    # Python reads bytes that are not UTF-8 as lone surrogates, which a tokenizer rejects.
    return [" ".join(text.encode(errors="replace").decode().split()) for text in given]


def translate(arguments: argparse.Namespace) -> None:
    failed = 0
    if is_chat_model(arguments):
        if arguments.speaker:
            raise InputError("--speaker is for models with tags. Say who speaks in --prompt.")
        texts = chat_translator(arguments)(_sentences(arguments.sentences))
        translations, failed = [{"any": text or ""} for text in texts], texts.count(None)
    else:
        from evenspeak.translation.translator import Translator

        translator = Translator(Path(arguments.model))
        translations = translator.translate(_sentences(arguments.sentences), arguments.speaker)
    for found in translations:
        shown = [
            f"{speaker}: {text}" if len(found) > 1 else text for speaker, text in found.items()
        ]
        print(json.dumps(found, ensure_ascii=False) if arguments.json else "\t".join(shown))
    if failed:
        raise InputError(
            f"{failed:,} lines are empty because their requests failed. With --cache, a second run "
            "asks only for those."
        )
