"""Any encoder-decoder or decoder-only model that `transformers` can load."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    pytorch_utils,
)

from evenspeak.bundle import _install_extra
from evenspeak.errors import InputError
from evenspeak.models.hub._chats import fitted_chat
from evenspeak.models.hub.loading import check_room, explain_loading
from evenspeak.models.hub.prompts import ChatPrompts, HubCodec, PlainPrompts
from evenspeak.models.language_model import Example, Ids, LanguageModel
from evenspeak.models.packing import Packed, _of_like_length
from evenspeak.models.runtime.hardware import device_of

_UNLIMITED = 10**6


class HubModel(LanguageModel):
    def __init__(self, network: Any, tokenizer: Any) -> None:
        super().__init__()
        self.network = network
        self.codec = codec = HubCodec(tokenizer)
        self.decoder_only = not network.config.is_encoder_decoder
        chats = self.decoder_only and tokenizer.chat_template
        self.prompts = ChatPrompts(codec) if chats else PlainPrompts(codec, self.decoder_only)
        self.end_id = self.prompts.end_id
        self.positions = getattr(network.config, "max_position_embeddings", _UNLIMITED)
        self.vocabulary = len(network.get_output_embeddings().weight)
        self._with_adapters: Any = None

    @classmethod
    def load(cls, source: str | Path, trust_remote_code: bool = False) -> Self:
        trust: dict[str, Any] = {"trust_remote_code": trust_remote_code}
        with explain_loading(source):
            config = AutoConfig.from_pretrained(source, **trust)
            family: Any = (
                AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
            )
            with torch.device("meta"):
                check_room(source, family.from_config(config, **trust).num_parameters())
            tokenizer: Any = AutoTokenizer.from_pretrained(source, **trust)
            if tokenizer.eos_token_id is None:
                raise InputError(
                    f"The model {source} has no end token, so it cannot write replies. Choose an "
                    "encoder-decoder or decoder-only model."
                )
            return cls(family.from_pretrained(source, dtype=torch.float32, **trust), tokenizer)

    @property
    def start_id(self) -> int:
        """The token that an encoder-decoder's reply starts from."""
        return int(self.network.generation_config.decoder_start_token_id)

    def longest_reply(self, wanted: int) -> int:
        # A decoder's prompt and reply share its positions.
        return min(wanted, self.positions // 4 if self.decoder_only else self.positions)

    def _longest_prompt(self, wanted: int) -> int:
        reserved = self.longest_reply(_UNLIMITED) if self.decoder_only else 0
        return min(wanted, self.positions - reserved)

    def encode_contexts(
        self, contexts: Sequence[Sequence[str]], controls: Sequence[str | None], limit: int
    ) -> list[Ids]:
        limit = self._longest_prompt(limit)
        return [np.array(ids, np.int32) for ids in self.prompts.encode(contexts, controls, limit)]

    def _encode_rows(self, rows: Mapping[str, Sequence[Any]], limit: int) -> list[Ids]:
        if "roles" not in rows or not isinstance(self.prompts, ChatPrompts):
            return super()._encode_rows(rows, limit)
        chats = zip(rows["context"], rows["roles"], rows["control"], strict=True)
        codec, limit = self.prompts.codec, self._longest_prompt(limit)
        return [np.array(fitted_chat(codec, *chat, limit), np.int32) for chat in chats]

    @contextmanager
    def logits_only_at(self, wanted: Tensor) -> Iterator[None]:
        """Compute logits only at the `wanted` positions: the output layer is the costliest."""
        hook = self.network.get_output_embeddings().register_forward_pre_hook(
            lambda _, inputs: (inputs[0][wanted][None],)
        )
        try:
            yield
        finally:
            hook.remove()

    def forward(self, examples: Sequence[Example]) -> Tensor:
        if device_of(self).type != "cpu":
            return self._padded_losses(examples)
        # A CPU pays for padding as for text, and whole turns differ widely in length.
        losses: dict[int, Tensor] = {}
        for group in _of_like_length(examples):
            alike = [examples[index] for index in group]
            each = self._padded_losses(alike).split([len(example.label) for example in alike])
            losses.update(zip(group, each, strict=True))
        return torch.cat([losses[index] for index in range(len(examples))])

    def _padded_losses(self, examples: Sequence[Example]) -> Tensor:
        device = device_of(self)
        labels = Packed([example.label for example in examples], device)
        if self.decoder_only:
            read = Packed([np.append(e.context, e.label[:-1]) for e in examples], device)
            # The loss covers only the reply, whose first token is predicted at the prompt's last.
            first = torch.tensor([len(e.context) - 1 for e in examples], device=device)
            wanted = read.real & (torch.arange(read.longest, device=device) >= first[:, None])
            inputs = {}
        else:
            read = Packed([example.context for example in examples], device)
            written = Packed([np.append(self.start_id, e.label[:-1]) for e in examples], device)
            wanted, inputs = written.real, {"decoder_input_ids": written.pad(written.ids)}
        with self.logits_only_at(wanted):
            output = self.network(
                read.pad(read.ids), attention_mask=read.real.long(), use_cache=False, **inputs
            )
        return F.cross_entropy(output.logits[0].float(), labels.ids, reduction="none")

    def set_dropout(self, rate: float) -> None:
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = rate
            elif isinstance(getattr(module, "dropout", None), float):
                vars(module)["dropout"] = rate
            elif isinstance(getattr(module, "attention_dropout", None), float):
                # Llama and similar models have dropout only on the attention weights.
                vars(module)["attention_dropout"] = rate

    def add_lora(self, rank: int, modules: str | list[str] = "all-linear") -> None:
        try:
            from peft import LoraConfig, get_peft_model
        except ImportError as error:
            raise InputError(f"`lora_rank` needs peft: {_install_extra('lora')}") from error
        transposed = any(isinstance(m, pytorch_utils.Conv1D) for m in self.modules())
        config = LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules=modules, fan_in_fan_out=transposed
        )
        # The adapters go into the network in place. The wrapper serves only to merge them, and is
        # kept out of this module's children so that no weight is listed twice.
        vars(self)["_with_adapters"] = get_peft_model(self.network, config)

    def save(self, folder: Path) -> None:
        if self._with_adapters is not None:
            self.network = self._with_adapters.merge_and_unload()
            vars(self)["_with_adapters"] = None
        self.network.save_pretrained(folder)
        self.codec.save(folder)
