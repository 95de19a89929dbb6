"""`evenspeak init`: a commented config for the user's own corpus."""

import argparse
import json
import math
import re
import shlex
from collections.abc import Mapping
from decimal import Decimal
from itertools import islice
from pathlib import Path
from string import Template
from typing import Any

from evenspeak.cli._outputs import check_file
from evenspeak.cli.options import Subparsers, add_reading_options, columns_from
from evenspeak.errors import InputError

_PLACEHOLDER = "dialogues.csv"
_TURN_WORDS = 16
# A smaller corpus has no turns to spare, and the start of a larger one tells enough.
_FEWEST_TURNS, _MOST_TURNS = 1_000, 100_000
_RARE = 0.2
_MINUTES = 60


def add_parser(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "init",
        help="write a config for your own corpus",
        description="Write a commented config, and say how long it will take here. It trains "
        "small models from scratch, or with --model tunes a pre-trained one.",
    )
    parser.add_argument("corpus", nargs="?", metavar="CORPUS", help="your file of dialogue")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default="study.yaml",
        metavar="FILE",
        help="default: study.yaml",
    )
    add = parser.add_argument_group("a pre-trained model").add_argument
    add("--model", metavar="NAME", help="a Hugging Face model's name or folder")
    add("--minutes", type=float, help=f"how long the study may take (default: {_MINUTES})")
    add(
        "--assistant",
        action="append",
        metavar="SPEAKER",
        help="whose turns to learn; may be repeated (default: assistant, bot and the like)",
    )
    add("--trust-remote-code", action="store_const", const=True, help="let it run its own code")
    add_reading_options(parser)
    parser.set_defaults(run=run)


def _gendered_share(corpus: str, arguments: argparse.Namespace) -> float | None:
    """Return the share of turns with a gendered word, or None if there are too few turns."""
    from evenspeak.corpus.reading.collect import cut_turn
    from evenspeak.corpus.reading.stream import read_passages
    from evenspeak.text.lexicon_files import load_lexicon

    lexicon = load_lexicon()
    passages = read_passages(corpus, arguments.format, columns_from(arguments))
    turns = islice((turn for passage in passages for turn in passage.turns), _MOST_TURNS)
    gendered = [lexicon.count(cut_turn(turn, _TURN_WORDS)).gendered > 0 for turn in turns]
    return sum(gendered) / len(gendered) if len(gendered) >= _FEWEST_TURNS else None


def _thinning(gendered: float | None) -> dict[str, float]:
    """Return shares that leave about a third of the examples with a gendered label."""
    if not gendered or gendered >= _RARE:
        return {"gendered_context": 1, "other": 1}
    other = max(0.1, 1.75 * gendered / (1 - gendered))
    return {"gendered_context": round(1.75 * other, 2), "other": round(other, 2)}


def _config_text(template: str, arguments: argparse.Namespace, values: Mapping[str, Any]) -> str:
    corpus = arguments.corpus or _PLACEHOLDER
    name = re.sub("[^A-Za-z0-9]+", "-", Path(corpus).name.partition(".")[0]).strip("-").lower()
    values = {
        # A study of that name would share its results folder with the bundled one.
        "study": f"my-{name or 'study'}" if name in ("", "demo", "paper", "llm") else name,
        "path": corpus,
        "format": arguments.format,
        **vars(columns_from(arguments)),
        **values,
    }
    text = Template(Path(__file__).with_name(template).read_text(encoding="utf-8"))
    return text.substitute({key: _yaml(value) for key, value in values.items()})


def _yaml(value: Any) -> str:
    # YAML 1.1 reads 5e-05 as text. Other JSON is valid YAML, so any name is safely quoted.
    if isinstance(value, float):
        return f"{Decimal(str(value)):f}"
    return json.dumps(value, ensure_ascii=False)


def _from_scratch(arguments: argparse.Namespace) -> tuple[str, list[str]]:
    """Return the config of a study of small models, and what to tell the user."""
    # Reading the corpus also reports a wrong header now, and not in the workflow.
    gendered = _gendered_share(arguments.corpus, arguments) if arguments.corpus else None
    thinning, notes = _thinning(gendered), []
    text = _config_text("init.yaml", arguments, {"turn_words": _TURN_WORDS, **thinning})
    if thinning["other"] < 1:
        notes += [
            f"Only {gendered:.1%} of the turns have a gendered word, so the rest are thinned."
        ]
    if arguments.corpus:
        from evenspeak.pipeline._init.planning import notes_on_small_models

        notes += notes_on_small_models(text)
    return text, notes


def _from_a_model(arguments: argparse.Namespace) -> tuple[str, list[str]]:
    from evenspeak.pipeline._init.planning import plan_for_model

    if not arguments.corpus:
        raise InputError("--model needs a corpus to size the study by. Name your file of chats.")
    minutes = _MINUTES if arguments.minutes is None else arguments.minutes
    if not 0 < minutes < math.inf:
        raise InputError("--minutes must be a number above 0.")
    if not all(name.strip() for name in (arguments.model, *(arguments.assistant or ()))):
        raise InputError("--model and --assistant each need a name, and one is empty.")
    # A study takes only a name that starts like a path for a folder.
    model, folder = arguments.model, Path(arguments.model).expanduser()
    if folder.is_dir():
        model = str(folder) if folder.is_absolute() else f"./{folder}"
    given = {
        "model": model,
        "trust_remote_code": bool(arguments.trust_remote_code),
        "assistant": arguments.assistant,
    }
    return plan_for_model(
        lambda values: _config_text("init_model.yaml", arguments, {**given, **values}), minutes
    )


def run(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    if output.exists():
        raise InputError(f"{output} exists, and is left as it is. Name another file with -o.")
    check_file(output)
    corpus, has_model = arguments.corpus, arguments.model is not None
    if corpus and Path(corpus).suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{corpus} is not a corpus. To name the config, use -o {corpus}.")
    for option in ("assistant", "minutes", "trust_remote_code"):
        if getattr(arguments, option) is not None and not has_model:
            raise InputError(f"--{option.replace('_', '-')} needs --model. Name the model to tune.")
    text, notes = (_from_a_model if has_model else _from_scratch)(arguments)
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("x", encoding="utf-8") as file:
        file.write(text)
    step = "Run it with" if corpus else "Set corpus.path in it to your file, then"
    print(*notes, f"Wrote {output}. {step}: evenspeak run {shlex.quote(str(output))}", sep="\n")
