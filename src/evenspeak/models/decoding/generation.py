"""A trained model's replies to a table of examples."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import torch

from evenspeak.models.checkpoint import read_record
from evenspeak.models.decoding.replies import generate_ids
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.language_model import Example
from evenspeak.models.likelihood import label_losses
from evenspeak.models.loading import load_model


class Generator:
    """A checkpoint, ready to reply. It reads contexts as far back as it did in training."""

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

    def __call__(self, examples: pa.Table, score_labels: bool) -> dict[str, Sequence[object]]:
        """Return the column `reply`; and `label_nll` and `label_tokens` if labels are scored."""
        model, rows = self.model, examples.to_pydict()
        contexts = model.encode_contexts(rows["context"], rows["control"], self.context_tokens)
        replies = generate_ids(model, contexts, self.settings, rows["example_id"], self.seed)
        columns: dict[str, Sequence[object]] = {"reply": list(map(model.codec.decode, replies))}
        if score_labels:
            labels = model.encode_labels(rows["label"], self.label_tokens)
            pairs = list(map(Example, contexts, labels))
            columns["label_nll"] = label_losses(model, pairs, self.settings.precision).tolist()
            columns["label_tokens"] = list(map(len, labels))
        return columns
