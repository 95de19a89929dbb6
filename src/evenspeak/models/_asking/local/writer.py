"""Sample replies from a loaded model."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import torch
from jinja2 import TemplateError
from torch import Tensor

from evenspeak.errors import InputError
from evenspeak.models._asking.interface import Messages, Reply, Request
from evenspeak.models._asking.replies import (
    THINKING_TOKENS,
    has_thinking,
    opens_thinking,
    read_reply,
    without_thinking,
)
from evenspeak.models.checkpoint import read_record
from evenspeak.models.decoding.replies import generate_ids, sampling_draws
from evenspeak.models.decoding.search import _sample
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.hub._templates import chat_prompt
from evenspeak.models.hub.prompts import ChatPrompts, HubCodec
from evenspeak.models.language_model import join_turns
from evenspeak.models.loading import load_model
from evenspeak.models.runtime.hardware import best_device, has_bf16, is_out_of_memory, use_threads
from evenspeak.text.bins import BINS, control_token

log = logging.getLogger(__name__)

# What `transformers` samples from, for a model that names no number of its own.
_TOP_K = 50
_BATCH = 48

Written = Iterator[tuple[int, list[int], bool]]
# From each reply's tokens so far, the next token's scores and the most tokens, to new scores.
Constraint = Callable[[Sequence[list[int]], Tensor, int], Tensor]


class Writer:
    """Samples with the model's own `top_k`, `top_p` and end tokens. Each reply has its own random
    numbers, so it does not depend on what else is asked, beyond rounding.
    """

    def __init__(self, source: str | Path, trust_remote_code: bool) -> None:
        use_threads(torch.get_num_threads())
        self.source, self.model = source, load_model(source, trust_remote_code)
        self.device = best_device()
        self.constraint: Constraint | None = None
        record = read_record(Path(source))
        # As in `evenspeak chat`: a model trained with control always saw a control token.
        self.control = control_token(BINS[0]) if record.get("control") else None
        self.context_tokens: int | None = record.get("training", {}).get("context_tokens")
        self.chats = isinstance(getattr(self.model, "prompts", None), ChatPrompts)
        self.network = cast(Any, getattr(self.model, "network", None))
        self.decoder_only: bool = getattr(self.model, "decoder_only", False)
        if self.decoder_only and not (self.chats or record):
            log.warning("Warning: %s has no chat template, so it only continues a prompt.", source)
        own = getattr(self.network, "generation_config", None)
        ends = getattr(own, "eos_token_id", None)
        self.stops = {self.model.end_id, *([ends] if isinstance(ends, int) else ends or ())}
        self.settings = DecodingSettings(
            "sample",
            top_k=getattr(own, "top_k", None) or _TOP_K,
            top_p=getattr(own, "top_p", None) or 1.0,
            min_tokens=0 if self.chats else 1,
            # Some models overflow in fp16.
            precision="bf16" if has_bf16(self.device) else "fp32",
        )
        self.continuous = self.thinks = False
        if self.chats:
            from evenspeak.models._asking.local.batching import FAMILIES

            built_in = type(self.network).__module__.startswith("transformers.")
            self.continuous = built_in and self.network.config.model_type in FAMILIES
        if self.continuous and self.settings.precision == "bf16":
            # Not the buffers: rotary frequencies need fp32.
            for weight in self.network.parameters():
                weight.data = weight.data.bfloat16()

    def _encode(self, messages: Messages) -> tuple[list[int], bool]:
        """Return a prompt's tokens, and whether the reply starts inside a block of thinking."""
        codec, turns = self.model.codec, [message["content"] for message in messages]
        if self.chats and isinstance(codec, HubCodec):
            last = {**messages[-1], "content": join_turns(turns[-1:], self.control)}
            prompt = chat_prompt(codec, [*messages[:-1], last])
            ids = codec.tokenizer(prompt, add_special_tokens=False, verbose=False).input_ids
            return ids, opens_thinking(prompt)
        if self.context_tokens is None and self.network is not None:
            prompts: Any = self.model.prompts
            return prompts.encode([turns], [None], 10**9)[0], False
        # Our checkpoints read the end of a conversation, as much as they did in training.
        limit = self.context_tokens or self.model.positions
        return self.model.encode_contexts([turns], [self.control], limit)[0].tolist(), False

    def _continuously(
        self, prompts: Sequence[list[int]], names: Sequence[str], settings: DecodingSettings
    ) -> Written:
        from evenspeak.models._asking.local.batching import Row, write_rows

        draws = sampling_draws(names, 0, settings.max_tokens)

        def choose(batch: Sequence[Row], scores: Tensor) -> list[int]:
            if scores[:, 0].isnan().any():
                raise InputError(f"The scores of {self.source} are NaN. Its weights are damaged.")
            if self.constraint:
                replies = [row.tokens[len(row.tokens) - row.written :] for row in batch]
                scores = self.constraint(replies, scores, settings.max_tokens)
            if settings.method == "greedy":
                return scores.argmax(1).tolist()
            own = draws[[row.index for row in batch], [row.written for row in batch]]
            own_draws = torch.as_tensor(own, device=scores.device)
            return _sample(scores.float(), own_draws, settings).tolist()

        rows = [Row(index, list(prompt)) for index, prompt in enumerate(prompts)]
        return write_rows(self.network, rows, settings.max_tokens, self.stops, choose)

    def _in_batches(
        self, prompts: Sequence[list[int]], names: Sequence[str], settings: DecodingSettings
    ) -> Written:
        end = self.model.end_id
        others = sorted(self.stops - {end})

        def steer(_examples: Tensor, written: Tensor, scores: Tensor) -> Tensor:
            scores[:, end] = scores[:, [end, *others]].logsumexp(1)
            scores[:, others] = -math.inf
            if self.constraint:
                return self.constraint(written.tolist(), scores, settings.max_tokens - 1)
            return scores

        # These settings count the end token.
        settings = replace(settings, max_tokens=self.model.longest_reply(settings.max_tokens + 1))
        order = sorted(range(len(prompts)), key=lambda index: -len(prompts[index]))
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            found = generate_ids(
                self.model,
                [torch.tensor(prompts[index], dtype=torch.int32).numpy() for index in batch],
                settings,
                [names[index] for index in batch],
                steer=steer if others or self.constraint else None,
            )
            for index, ids in zip(batch, found, strict=True):
                yield index, ids, len(ids) == settings.max_tokens - 1

    def _decode(self, ids: list[int], opened: bool, cut_off: bool) -> tuple[Reply, bool]:
        """Return the reply, and whether the model thought first."""
        codec = self.model.codec
        if isinstance(codec, HubCodec):
            # The marks around thinking may be special tokens, which `decode` drops.
            whole = "<think>" * opened + codec.tokenizer.decode(ids)
            if has_thinking(whole):
                text = without_thinking(whole)
                for marker in codec.markers:
                    text = text.replace(marker, "")
                return read_reply(text, cut_off, thought=True), True
        return read_reply(codec.decode(ids), cut_off), False

    def _write(
        self, requests: dict[int, Request], prompts: dict[str, tuple[list[int], bool]]
    ) -> Iterator[tuple[int, Reply]]:
        """Answer requests that share their settings."""
        indices, asked, had_room = list(requests), list(requests.values()), self.thinks
        encoded, opened = zip(*(prompts[request.prompt_key] for request in asked), strict=True)
        sampling = asked[0].sampling
        wanted = sampling.max_tokens + THINKING_TOKENS * had_room
        settings = replace(
            self.settings,
            method="sample" if sampling.temperature else "greedy",
            temperature=sampling.temperature,
            max_tokens=min(wanted, self._room(max(encoded, key=len))),
        )
        write = self._continuously if self.continuous else self._in_batches
        unanswered = dict(requests)
        for place, ids, cut_off in write(encoded, [str(r.seed) for r in asked], settings):
            reply, thought = self._decode(ids, opened[place], cut_off)
            if cut_off and thought and not had_room:
                log.warning(
                    "Warning: the model thinks, so it gets %d more tokens.", THINKING_TOKENS
                )
                self.thinks = True
                break
            del unanswered[indices[place]]
            yield indices[place], reply
        if unanswered:
            yield from self._write(unanswered, prompts)

    def _room(self, prompt: list[int]) -> int:
        """Return how many tokens a reply to `prompt` can have."""
        positions = self.model.positions
        if self.decoder_only:
            return positions - len(prompt)
        return positions if len(prompt) <= positions else 0

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        prompts: dict[str, tuple[list[int], bool]] = {}
        groups: defaultdict[object, dict[int, Request]] = defaultdict(dict)
        for index, request in enumerate(requests):
            try:
                if (key := request.prompt_key) not in prompts:
                    prompts[key] = self._encode(request.messages)
            except TemplateError as error:
                yield index, Reply("", "failed", f"The chat template refuses it: {error}")
                continue
            prompt, wanted = prompts[key][0], request.sampling.max_tokens
            if self._room(prompt) < self.model.longest_reply(wanted):
                cause = f"The prompt is too long for the model's {self.model.positions:,} tokens"
                yield index, Reply("", "failed", cause)
                continue
            # Apart from much longer prompts, whose length every row would have to attend over.
            size = max(256, len(prompt) + wanted).bit_length()
            groups[request.sampling.temperature, wanted, size][index] = request
        try:
            self.model.to(self.device)
            for group in groups.values():
                yield from self._write(group, prompts)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            raise InputError(
                f"The model {self.source} does not fit in the memory of {self.device}. Serve it "
                "with llama.cpp or vLLM, and give the server's address with --url."
            ) from error
