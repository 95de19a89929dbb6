"""A trained model's replies, with or without a guarantee of their bin."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import torch
from torch import Tensor

from evenspeak.errors import InputError
from evenspeak.models.checkpoint import read_record
from evenspeak.models.decoding.guarantee import Guarantee
from evenspeak.models.decoding.replies import generate_ids
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.language_model import Example, Ids
from evenspeak.models.likelihood import label_losses
from evenspeak.models.loading import load_model
from evenspeak.text.bins import parse_bin
from evenspeak.text.lexicon import Lexicon


class Generator:
    """Generates replies from a checkpoint, with contexts truncated as in its training."""

    def __init__(
        self,
        checkpoint: str | Path,
        settings: DecodingSettings,
        device: torch.device,
        seed: int = 0,
        trust_remote_code: bool = False,
    ) -> None:
        self.settings, self.seed = settings, seed
        self.model = load_model(checkpoint, trust_remote_code).to(device)
        self.record = read_record(Path(checkpoint))
        trained = self.record.get("training", {})
        self.context_tokens: int = trained.get("context_tokens", 512)
        self.label_tokens: int = trained.get("label_tokens", 128)
        self.lexicon: Lexicon | None = None
        if (saved := Path(checkpoint, "lexicon.tsv")).is_file():
            self.lexicon = Lexicon(self.record.get("lexicon", ""), Lexicon.from_tsv(saved).genders)

    @cached_property
    def guarantee(self) -> Guarantee:
        if self.lexicon is None:
            raise InputError("A guarantee needs a lexicon, and this model was saved without one.")
        return Guarantee(self.model.codec, self.model.vocabulary, [self.model.end_id], self.lexicon)

    def _steered(
        self, contexts: Sequence[Ids], bins: Sequence[str], names: Sequence[str], plain: bool
    ) -> list[str]:
        limit = self.model.longest_reply(self.settings.max_tokens) - 1
        for bin in set(bins):
            self.guarantee.check(bin, limit)

        def steer(examples: Tensor, written: Tensor, scores: Tensor) -> Tensor:
            wanted = [bins[example] for example in examples.tolist()]
            return self.guarantee.steer(wanted, written, scores, limit, plain)

        found = generate_ids(self.model, contexts, self.settings, names, self.seed, steer)
        return list(map(self.model.codec.decode, found))

    def reply(
        self, contexts: Sequence[Ids], bins: Sequence[str], names: Sequence[str]
    ) -> list[str]:
        """Return a reply to each context. With `guarantee` set, each falls in its requested bin."""
        if not self.settings.guarantee:
            found = generate_ids(self.model, contexts, self.settings, names, self.seed)
            return list(map(self.model.codec.decode, found))
        count = self.guarantee.effects.lexicon.count
        replies, pending = [""] * len(contexts), list(range(len(contexts)))
        # ParlAI's tokens do not say whether "ma ' am" is one word: detokenising decides that later.
        # In the rare case that this changes a reply's bin, the reply is generated again without
        # apostrophes or hyphens.
        for plain in (False, True):
            chosen = [[column[i] for i in pending] for column in (bins, names)]
            texts = self._steered([contexts[i] for i in pending], chosen[0], chosen[1], plain)
            for index, text in zip(pending, texts, strict=True):
                replies[index] = text
            pending = [index for index in pending if count(replies[index]).bin != bins[index]]
            if not pending:
                return replies
        raise InputError(
            f"This model's tokenizer defeats the guarantee: {replies[pending[0]]!r} is not in "
            f"{bins[pending[0]]}. Turn `guarantee` off, or choose another model."
        )

    def __call__(self, examples: pa.Table, score_labels: bool) -> dict[str, Sequence[object]]:
        """Return the column `reply`; and `label_nll` and `label_tokens` if labels are scored."""
        model, rows = self.model, examples.to_pydict()
        contexts = model._encode_rows(rows, self.context_tokens)
        bins = []
        if self.settings.guarantee:
            asked = zip(rows["control"], rows["bin"], strict=True)
            bins = [parse_bin(token or labels_bin) for token, labels_bin in asked]
        columns: dict[str, Sequence[object]] = {
            "reply": self.reply(contexts, bins, rows["example_id"])
        }
        if score_labels:
            labels = model.encode_labels(rows["label"], self.label_tokens)
            pairs = list(map(Example, contexts, labels))
            columns["label_nll"] = label_losses(model, pairs, self.settings.precision).tolist()
            columns["label_tokens"] = list(map(len, labels))
        return columns
