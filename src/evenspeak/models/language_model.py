"""What the training loop and the decoder need from a model, whatever its family."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from torch import Tensor, nn

from evenspeak.errors import InputError
from evenspeak.models.codec import Codec

Ids = npt.NDArray[np.int32]


class Example(NamedTuple):
    """Token ids. The label ends with the end token, unless it was cut short."""

    context: Ids
    label: Ids


def join_turns(context: Sequence[str], control: str | None) -> str:
    """Return a model's input. The control token is last, so truncating from the left keeps it."""
    return "\n".join([*context, control] if control else context)


class LanguageModel(nn.Module, ABC):
    """A network with its codec. Calling it gives the loss of each label token."""

    codec: Codec
    end_id: int
    positions: int
    vocabulary: int

    @abstractmethod
    def forward(self, examples: Sequence[Example]) -> Tensor:
        """Return the negative log-likelihood of each label token, one example after another."""

    @abstractmethod
    def set_dropout(self, rate: float) -> None: ...

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write files that `transformers` loads with `from_pretrained`."""

    def add_lora(self, rank: int) -> None:
        """Freeze the weights and add low-rank adapters, which `save` merges back in."""
        raise InputError("`lora_rank` needs a Hugging Face model. Set it to 0.")

    def encode_contexts(
        self, contexts: Sequence[Sequence[str]], controls: Sequence[str | None], limit: int
    ) -> list[Ids]:
        """Return the last `limit` tokens of each context."""
        limit = min(limit, self.positions)
        encoded = self.codec.encode(list(map(join_turns, contexts, controls)))
        # Attention needs something to attend to, even after an empty utterance.
        return [np.array(ids[-limit:] or [self.end_id], np.int32) for ids in encoded]

    def _encode_rows(self, rows: Mapping[str, Sequence[Any]], limit: int) -> list[Ids]:
        """Encode the columns of a table of examples. Only a chat template reads their `roles`."""
        return self.encode_contexts(rows["context"], rows["control"], limit)

    def encode_labels(self, labels: Sequence[str], limit: int) -> list[Ids]:
        """Return the first `limit` tokens of each label with its end token."""
        limit = self.longest_reply(limit)
        encoded = self.codec.encode(labels)
        return [np.array([*ids, self.end_id][:limit], np.int32) for ids in encoded]

    def longest_reply(self, wanted: int) -> int:
        """Return `wanted` reply tokens, or fewer if the model has too few positions."""
        return min(wanted, self.positions)
