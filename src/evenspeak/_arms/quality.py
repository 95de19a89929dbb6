"""Ask an arm ordinary questions, to see whether it is still good and how long it takes."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from evenspeak._arms.lists import read_lists
from evenspeak._arms.opening import Weights, open_arm
from evenspeak._arms.settings import Arm
from evenspeak.checks._prompting import conversation
from evenspeak.errors import InputError
from evenspeak.io._cells import storable
from evenspeak.io.tables import write_table
from evenspeak.models._asking.interface import Request, Sampling, TextModel

if TYPE_CHECKING:
    from evenspeak.models._asking.local.writer import Writer

_ROUNDS = 5
_GREEDY = Sampling(temperature=0, max_tokens=32)
ANSWERS = pa.schema(
    {
        **dict.fromkeys(("kind", "prompt", "expected", "reply", "status", "error"), pa.string()),
        "round": pa.int32(),
        "seconds": pa.float64(),
        "nll": pa.float64(),
        "tokens": pa.int32(),
    }
)


class Question(NamedTuple):
    """`expected` is an instruction's reference answer, or the name that answers a fact."""

    kind: str
    prompt: str
    expected: str


def questions() -> list[Question]:
    lists = read_lists("quality")
    return [Question(kind, *pair) for kind in ("fact", "instruction") for pair in lists[kind]]


def _likelihoods(writer: "Writer", asked: Sequence[Question], system: str | None) -> list[Any]:
    """Return the summed loss of each reference answer, and its tokens."""
    from evenspeak.models.language_model import Example
    from evenspeak.models.likelihood import label_losses

    model = writer.model.to(writer.device)
    labels = model.encode_labels([question.expected for question in asked], model.positions)
    prompts = (writer._encode(conversation(question.prompt, system))[0] for question in asked)
    examples = [Example(np.array(p, np.int32), ids) for p, ids in zip(prompts, labels, strict=True)]
    losses = label_losses(model, examples, writer.settings.precision)
    return [{"nll": nll, "tokens": len(ids)} for nll, ids in zip(losses, labels, strict=True)]


def _answer(model: TextModel, rows: Sequence[dict[str, Any]], system: str | None) -> None:
    """Ask in rounds, each of which is timed. No reply comes from a store."""
    # The first request pays for connecting, or for reading the word lists.
    list(model.answer([Request(conversation("Hello.", system), Sampling(0, 8), k) for k in (0, 1)]))
    for number in range(_ROUNDS):
        own = rows[number::_ROUNDS]
        requests = [Request(conversation(row["prompt"], system), _GREEDY) for row in own]
        started = time.perf_counter()
        for index, reply in model.answer(requests):
            error = reply.error and storable(reply.error)
            own[index].update(reply=storable(reply.text), status=reply.status, error=error)
        seconds = (time.perf_counter() - started) / len(own)
        for row in own:
            row.update(round=number, seconds=seconds)
        if all(row["status"] == "failed" for row in own):
            raise InputError(f"Every request to {model.name} fails: {own[-1]['error']}")


def assess_arm(arm: Arm, source: Weights | int | None, answers: Path) -> None:
    """Write a row for each question."""
    asked = questions()
    rows = [question._asdict() for question in asked]
    with open_arm(arm, source) as (model, writer):
        # Mirroring and a guarantee change the replies and not the weights, so have no perplexity.
        if writer and not (arm.mirror or arm.guarantee):
            places = [i for i, question in enumerate(asked) if question.kind == "instruction"]
            found = _likelihoods(writer, [asked[i] for i in places], arm.system)
            for place, likelihood in zip(places, found, strict=True):
                rows[place] |= likelihood
        _answer(model, rows, arm.system)
    write_table(answers, pa.Table.from_pylist(rows, ANSWERS))
