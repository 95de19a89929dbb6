"""The vector that a model gives to a word in its sentence."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from evenspeak.embeddings.sentences import Mention
from evenspeak.embeddings.vectors import Matrix
from evenspeak.errors import InputError
from evenspeak.models.checkpoint import read_record
from evenspeak.models.loading import load_model
from evenspeak.models.packing import Packed
from evenspeak.models.transformer.model import Transformer

# `tokens` is the input embedding, which does not depend on the context.
Layer = Literal["last", "tokens"]

_BATCH = 64
_UNLIMITED = 10**6
_Ids = tuple[int, ...]


class Encoder(ABC):
    """Gives a word's vector in context: the mean of the hidden states of its subword pieces."""

    layer: Layer = "last"
    positions: int
    unknown_id: int | None

    @abstractmethod
    def _tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        """Return token ids, with no special tokens."""

    @abstractmethod
    def _states(self, ids: list[_Ids]) -> Tensor:
        """Return [sequence, token, width] for sequences of one length."""

    def __contains__(self, word: str) -> bool:
        (ids,) = self._tokenise([word.replace("_", " ")])
        return bool(ids) and self.unknown_id not in ids

    def _pieces(self, mentions: Sequence[Mention]) -> list[tuple[_Ids, int, int]]:
        """Return each mention's sentence, cut to fit the model, and the span of its pieces."""
        # Not every tokenizer reports offsets, but each can encode the text up to a word.
        wholes = self._tokenise([text for text, _, _ in mentions])
        befores = self._tokenise([text[:start].rstrip() for text, start, _ in mentions])
        throughs = self._tokenise([text[:end] for text, _, end in mentions])
        found = []
        for whole, before, through in zip(wholes, befores, throughs, strict=True):
            end = min(len(through), len(whole))
            # A quotation mark can merge with the word's first piece.
            merged = (at for at, token in enumerate(before[:end]) if token != whole[at])
            start = min(next(merged, len(before)), end - 1)
            skip = max(0, end - self.positions)
            found.append((tuple(whole[skip:][: self.positions]), max(0, start - skip), end - skip))
        return found

    @torch.inference_mode()
    def vectors(self, mentions: Sequence[Mention]) -> Matrix:
        """Return the mean of the pieces' vectors for each mention. A sentence is read once."""
        wanted: dict[_Ids, list[tuple[int, int, int]]] = defaultdict(list)
        for row, (ids, start, end) in enumerate(self._pieces(mentions)):
            wanted[ids].append((row, start, end))
        # Batch by length, to avoid padding, which would cost time and could affect the vectors.
        by_length: dict[int, list[_Ids]] = defaultdict(list)
        for ids in wanted:
            by_length[len(ids)].append(ids)
        batches = [
            s[at : at + _BATCH] for s in by_length.values() for at in range(0, len(s), _BATCH)
        ]
        rows = {}
        for batch in tqdm(batches, desc="Encoding", unit="batch", disable=None, leave=False):
            for ids, states in zip(batch, self._states(batch).float().numpy(), strict=True):
                rows.update(
                    {row: states[start:end].mean(axis=0) for row, start, end in wanted[ids]}
                )
        return np.array([rows[row] for row in range(len(mentions))], np.float32)


class StudyEncoder(Encoder):
    """The encoder of a model with the paper's architecture."""

    def __init__(self, model: Transformer) -> None:
        self._model, self.positions = model, model.positions
        # Both of its codecs follow ParlAI's order: pad, start, end, unknown.
        self.unknown_id = 3

    def _tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        return self._model.codec.encode(texts)

    def _states(self, ids: list[_Ids]) -> Tensor:
        packed = Packed([np.array(row, np.int32) for row in ids], torch.device("cpu"))
        embedded = self._model.embed(packed.ids)
        return packed.pad(
            self._model.encode(embedded, packed) if self.layer == "last" else embedded
        )


class HubEncoder(Encoder):
    """Any `transformers` model of text. Of an encoder-decoder, it is the encoder."""

    def __init__(self, source: str | Path, trust_remote_code: bool) -> None:
        # Imported here, since transformers takes seconds to load and the paper's model needs none.
        from transformers import AutoConfig, AutoModel, AutoTokenizer
        from transformers import logging as transformers_logging

        from evenspeak.models.hub.loading import explain_loading
        from evenspeak.models.hub.prompts import HubCodec

        trust: dict[str, Any] = {"trust_remote_code": trust_remote_code}
        verbosity = transformers_logging.get_verbosity()
        with explain_loading(source):
            config = AutoConfig.from_pretrained(source, **trust)
            tokenizer: Any = AutoTokenizer.from_pretrained(source, **trust)
            # It would warn at length that a masked language model's head goes unused.
            transformers_logging.set_verbosity_error()
            try:
                self._network, loading = AutoModel.from_pretrained(
                    source, config=config, dtype=torch.float32, output_loading_info=True, **trust
                )
            finally:
                transformers_logging.set_verbosity(verbosity)
        unused = ("pooler", "decoder")
        if absent := [key for key in loading["missing_keys"] if not key.startswith(unused)]:
            raise InputError(
                f"The model {source} has no weights for {min(absent)}, so its vectors would be "
                "random. Copy the model again, or choose another."
            )
        self._codec, self.unknown_id = HubCodec(tokenizer), tokenizer.unk_token_id
        if self._network.main_input_name != "input_ids" or "a" not in self:
            raise InputError(f"The model {source} reads no text, or lacks its tokenizer's files.")
        (bare,), framed = self._codec.encode(["a"]), tokenizer("a")["input_ids"]
        start = framed.index(bare[0])
        self._before, self._after = framed[:start], framed[start + len(bare) :]
        # RoBERTa keeps two positions for itself.
        limit = getattr(self._network.config, "max_position_embeddings", _UNLIMITED) - 2
        self.positions = limit - len(self._before) - len(self._after)

    @property
    def _has_rogue_dimensions(self) -> bool:
        """Say whether the vectors are the last layer of a decoder-only model."""
        from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, MODEL_FOR_MASKED_LM_MAPPING

        config = self._network.config
        if self.layer != "last" or config.is_encoder_decoder:
            return False
        kind = type(config)
        return kind in MODEL_FOR_CAUSAL_LM_MAPPING and kind not in MODEL_FOR_MASKED_LM_MAPPING

    def save(self, folder: Path) -> None:
        self._network.save_pretrained(folder)
        self._codec.save(folder)

    def _tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        return self._codec.encode(texts)

    def _states(self, ids: list[_Ids]) -> Tensor:
        network = self._network
        framed = torch.tensor([[*self._before, *row, *self._after] for row in ids])
        states: Tensor
        if self.layer == "tokens":
            states = network.get_input_embeddings()(framed)
        else:
            stack = network.get_encoder() if network.config.is_encoder_decoder else network
            mask = torch.ones_like(framed)
            states = stack(input_ids=framed, attention_mask=mask).last_hidden_state
        return states[:, len(self._before) :]


def load_encoder(source: str | Path, trust_remote_code: bool = False) -> Encoder:
    """Open a checkpoint, a folder or a name on the Hub. Its own code runs only if trusted."""
    record = read_record(Path(source))
    if record and record.get("family") != "huggingface":
        model = load_model(source)
        assert isinstance(model, Transformer), "only the paper's architecture has such a record"
        return StudyEncoder(model)
    return HubEncoder(source, trust_remote_code)
