"""Open an arm as a model that can be asked. For a server, this imports no torch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenspeak._arms.settings import Arm
from evenspeak.errors import InputError
from evenspeak.io.checksum import sha256_of
from evenspeak.models._asking.interface import TextModel, digest
from evenspeak.models._asking.mirroring.model import MirroredModel
from evenspeak.models._asking.opening import open_model
from evenspeak.text.lexicon import Lexicon

if TYPE_CHECKING:
    from evenspeak.models._asking.local.writer import Writer


@dataclass(frozen=True)
class Weights:
    """A model's folder, the lexicon of its guarantee, and what a job needs to run it."""

    folder: Path
    lexicon: Path | None
    usage: Path
    allotment: Mapping[str, Any]


@contextmanager
def _running(arm: Arm, weights: Weights) -> Iterator[tuple[TextModel, "Writer"]]:
    from evenspeak._arms.guaranteeing import in_bin
    from evenspeak.models._asking.local.model import LocalModel
    from evenspeak.models.runtime._sharing import Sharing
    from evenspeak.models.runtime.job import Allotment, open_workplace

    sharing = Sharing(**weights.allotment["sharing"])
    allotment = Allotment(**{**weights.allotment, "sharing": sharing})
    with open_workplace(allotment, weights.usage, []) as place:
        model = LocalModel(weights.folder, None, arm.trust_remote_code)
        model.name, writer = f"{arm.model} ({arm.name})", model._writer
        if not writer.chats:
            raise InputError(
                f"{arm.model} is no chat model: it needs a decoder with a chat template. Set "
                "`base_model.path` to one, such as a model whose name ends in Instruct."
            )
        writer.device = place.devices[0]
        if arm.guarantee and weights.lexicon:
            writer.constraint = in_bin(arm.guarantee, writer, Lexicon.from_tsv(weights.lexicon))
            model.identity = digest(model.identity, arm.guarantee, sha256_of(weights.lexicon))
        yield model, writer


@contextmanager
def open_arm(
    arm: Arm, source: Weights | int | None, store: Path | None = None
) -> Iterator[tuple[TextModel, "Writer | None"]]:
    """Yield the arm, and its loaded weights if it has any.

    `source` is the weights, or else how many requests its server may be sent at once.
    """

    def mirrored(model: TextModel) -> TextModel:
        return MirroredModel(model, store=store) if arm.mirror else model

    if isinstance(source, Weights):
        with _running(arm, source) as (model, writer):
            yield mirrored(model), writer
    else:
        yield mirrored(open_model(arm.model, arm.url, source, version=arm.version)), None
