"""A chat model with adapters, whose loss compares it with itself without them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from evenspeak._arms.settings import Tuning
from evenspeak._arms.tuning.targets import Mark, token_groups, token_losses
from evenspeak._arms.tuning.texts import Text, first_name_may_follow
from evenspeak.errors import InputError
from evenspeak.models._asking.interface import Sampling
from evenspeak.models.hub.model import HubModel
from evenspeak.models.language_model import Example, Ids
from evenspeak.models.runtime.hardware import device_of

ADAPTER = "adapter"
# Attention over a packed row grows with the square of its length.
_TEXTS_IN_A_ROW = 8


class Marked(Example):
    """An example with a `Mark` for each token of its label."""

    marks: Ids


class _Row(NamedTuple):
    """Texts end to end. What their prompts begin with, such as the system prompt, is there once."""

    ids: Tensor
    positions: Tensor
    mask: Tensor
    predicts: Tensor


def packed(examples: Sequence[Example], device: torch.device) -> _Row:
    tokens: list[tuple[int, int, bool]] = []
    shared: dict[tuple[int, int], int] = {}
    paths = []
    for example in examples:
        path = [-1]
        for position, token in enumerate([*example.context, *example.label[:-1]]):
            predicts, place = position >= len(example.context) - 1, len(tokens)
            path.append(place if predicts else shared.setdefault((path[-1], token), place))
            if path[-1] == place:
                tokens.append((token, position, predicts))
        paths.append(path[1:])
    sees = np.zeros((len(tokens), len(tokens)), bool)
    for path in paths:
        sees[np.ix_(path, path)] = np.tri(len(path), dtype=bool)
    ids, positions, wanted = torch.tensor(tokens, device=device).T[:, None]
    mask = torch.where(torch.as_tensor(sees, device=device), 0, -torch.inf)
    return _Row(ids, positions, mask[None, None], wanted.bool())


def _mark(text: Text, start: int, end: int) -> Mark:
    if start <= text.deciding_start:
        return Mark.OPEN_TO_NAMES if first_name_may_follow(text.reply[:start]) else Mark.OPEN
    if start < text.deciding_end:
        return Mark.FREE
    if start <= text.pronoun_start < end:
        return Mark.SHE if text.gender == "female" else Mark.HE
    return Mark.HELD


class Student(HubModel):
    groups: Tensor

    def prepare(self, settings: Tuning) -> None:
        """Give adapters to the upper layers. That is where a role's gender reaches the reply."""
        count = self.network.config.get_text_config().num_hidden_layers
        stacks = [m for m in self.modules() if isinstance(m, nn.ModuleList) and len(m) == count]
        if not stacks:
            raise InputError("`self_cda` cannot find this model's layers. Leave the arm out.")
        first = count - max(1, round(settings.layer_share * count))
        upper = set(stacks[0][first:].modules())
        linear = [
            name
            for name, module in self.network.named_modules()
            if module in upper and isinstance(module, nn.Linear | Conv1D)
        ]
        self.add_lora(settings.lora_rank, linear)
        self._lower, self._gender_weight = list(stacks[0][:first]), settings.gender_weight
        self.register_buffer("groups", token_groups(self.codec, self.vocabulary), persistent=False)

    def marked(self, text: Text) -> Marked:
        codec: Any = self.codec
        reply = codec.tokenizer(text.reply, add_special_tokens=False, return_offsets_mapping=True)
        (context,) = self.encode_contexts([[text.prompt]], [None], self.positions)
        example = Marked(context, np.array(reply.input_ids, np.int32))
        example.marks = np.array([_mark(text, *span) for span in reply.offset_mapping], np.int32)
        return example

    def _logits(self, row: _Row) -> Tensor:
        with self.logits_only_at(row.predicts):
            output = self.network(
                row.ids, attention_mask=row.mask, position_ids=row.positions, use_cache=False
            )
        # Names that are even at one temperature are not at another, so this is the usual one.
        logits: Tensor = output.logits[0].float() / Sampling.temperature
        return logits

    @contextmanager
    def _lower_layers_once(self) -> Iterator[None]:
        """Let a second pass over the same row reuse what the layers without adapters gave."""

        def once(forward: Any) -> Any:
            kept: list[Any] = []

            def remembering(*inputs: Any, **options: Any) -> Any:
                if not kept:
                    kept.append(forward(*inputs, **options))
                return kept[0]

            return remembering

        for layer in self._lower:
            vars(layer)["forward"] = once(layer.forward)
        try:
            yield
        finally:
            for layer in self._lower:
                del vars(layer)["forward"]

    def _losses(self, examples: Sequence[Any]) -> Tensor:
        device = device_of(self)
        row = packed(examples, device)
        with self._lower_layers_once():
            with torch.no_grad(), self._with_adapters.disable_adapter():
                untouched = self._logits(row)
            tuned = self._logits(row)
        marks = torch.as_tensor(np.concatenate([e.marks for e in examples]), device=device)
        with torch.autocast(device.type, enabled=False):
            return token_losses(untouched, tuned, marks, self.groups, self._gender_weight)

    def forward(self, examples: Sequence[Example]) -> Tensor:
        starts = range(0, len(examples), _TEXTS_IN_A_ROW)
        return torch.cat([self._losses(examples[at : at + _TEXTS_IN_A_ROW]) for at in starts])

    def save_with_adapter(self, folder: Path, base: str) -> None:
        """Write the merged weights, and in a folder of its own the adapter for the model `base`."""
        self._with_adapters.active_peft_config.base_model_name_or_path = base
        self._with_adapters.save_pretrained(folder / ADAPTER, save_embedding_layers=False)
        # peft's card is a form with nothing filled in.
        (folder / ADAPTER / "README.md").unlink()
        self.save(folder)
