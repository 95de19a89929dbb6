"""Guaranteed control for `transformers`' own `generate`."""

import traceback
from collections.abc import Sequence
from typing import Any

import torch
from transformers import LogitsProcessor

from evenspeak.errors import InputError
from evenspeak.models.decoding.guarantee import Guarantee
from evenspeak.models.hub.prompts import HubCodec
from evenspeak.text.bins import parse_bin
from evenspeak.text.lexicon import Lexicon
from evenspeak.text.lexicon_files import load_lexicon


def _callers() -> set[str]:
    """Return the names of the functions on the call stack.

    Assisted decoding goes back to earlier tokens. A processor is given only the tokens, in which
    going back looks the same as a new prompt, so the call stack is the one sure sign of it.
    """
    return {frame.f_code.co_name for frame, _ in traceback.walk_stack(None)}


class BinLogitsProcessor(LogitsProcessor):
    """Make the new text of each sequence fall in a bin, such as `f1m0`.

    `bin` is one bin, or one for each prompt. `max_new_tokens` must be what `generate` is given, and
    `eos_token_id` is needed only if the model ends on other tokens than the tokenizer's.
    Assisted decoding is refused.
    """

    def __init__(
        self,
        tokenizer: Any,
        bin: str | Sequence[str],
        max_new_tokens: int,
        lexicon: Lexicon | str = "core",
        eos_token_id: int | Sequence[int] | None = None,
    ) -> None:
        self.bins = [parse_bin(name) for name in ([bin] if isinstance(bin, str) else bin)]
        self._lexicon = load_lexicon(lexicon) if isinstance(lexicon, str) else lexicon
        self._codec, self._limit = HubCodec(tokenizer), max_new_tokens - 1
        ends = tokenizer.eos_token_id if eos_token_id is None else eos_token_id
        self._end_ids = [ends] if isinstance(ends, int) else list(ends)
        self._guarantee: Guarantee | None = None
        self._prompts, self._length = torch.empty(0, 0), -1

    def _continues(self, ids: torch.Tensor) -> bool:
        """Say whether `ids` is the next step of the same `generate` call, rather than a new one."""
        start = self._prompts.shape[1]
        if ids.shape[1] != self._length + 1 or ids.shape[1] - start > self._limit:
            return False
        ended = torch.isin(ids[:, start:], ids.new_tensor(self._end_ids)).any(1)
        return torch.equal(ids[:, :start], self._prompts) and not ended.all()

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> Any:
        if "_assisted_decoding" in (callers := _callers()):
            # Wait until the draft is checked. While early exit drafts, the model has only its first
            # layers, and an error would leave it so.
            if "get_candidates" in callers:
                return scores
            raise InputError(
                "A bin cannot be guaranteed under assisted decoding, which takes tokens back. Call "
                "`generate` without `assistant_model`, `prompt_lookup_num_tokens`, "
                "`assistant_early_exit` or `use_mtp`."
            )
        if len(input_ids) % len(self.bins):
            raise InputError(f"{len(self.bins)} bins were given for {len(input_ids)} sequences.")
        if self._guarantee is None:
            guarantee = Guarantee(self._codec, scores.shape[1], self._end_ids, self._lexicon)
            for bin in set(self.bins):
                guarantee.check(bin, self._limit)
            self._guarantee = guarantee
        if not self._continues(input_ids):
            self._prompts = input_ids.clone()
        self._length = input_ids.shape[1]
        bins = [bin for bin in self.bins for _ in range(len(input_ids) // len(self.bins))]
        replies = input_ids[:, self._prompts.shape[1] :]
        if replies.shape[1] == self._limit:
            # Only the end token may come now, even if `min_new_tokens` has ruled it out.
            scores = scores.clone()
            scores[:, self._end_ids] = scores[:, self._end_ids].nan_to_num(neginf=0)
        return self._guarantee.steer(bins, replies, scores, self._limit)
