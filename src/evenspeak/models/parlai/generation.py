"""Reply to examples through ParlAI's own decoding."""

import tempfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch
from parlai.core.message import Message

from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.language_model import join_turns
from evenspeak.models.parlai.agent import new_agent
from evenspeak.models.parlai.export import load_for_parlai, write_parlai_files
from evenspeak.models.parlai.limits import device_options, refuse

# ParlAI keeps a batch's logits for every label token, padding included.
_SCORED_AT_ONCE = 20


def _decoding_faults(settings: DecodingSettings) -> Iterator[str]:
    if settings.guarantee:
        yield "decoding.guarantee: ParlAI cannot force a bin. Set it to false."
    if settings.compile:
        yield "decoding.compile: ParlAI's search cannot be compiled. Set it to false."
    if settings.method == "sample" and settings.top_p < 1:
        yield "decoding.top_p: ParlAI cannot apply it together with top_k. Set it to 1."


def decoding_options(settings: DecodingSettings, vocabulary: int) -> dict[str, Any]:
    """Return ParlAI's options for these decoding settings."""
    common = {
        "beam_min_length": settings.min_tokens,
        "beam_length_penalty": settings.length_penalty,
    }
    if settings.method == "sample":
        top_k = min(settings.top_k, vocabulary)
        return {**common, "inference": "topk", "topk": top_k, "temperature": settings.temperature}
    if settings.method == "beam":
        return {**common, "inference": "beam", "beam_size": settings.beams}
    # ParlAI's greedy search ignores the minimum length. Beam search with one beam obeys it.
    return {**common, "inference": "beam" if settings.min_tokens else "greedy"}


def observe(agent: Any, text: str, **fields: Any) -> Any:
    """Return the agent's tokenised observation of one message, as an episode of its own."""
    seen = agent.observe(Message(text=text, episode_done=True, **fields))
    agent.self_observe(Message())
    return seen


@torch.no_grad()
def search(agent: Any, observations: Sequence[Any], max_tokens: int) -> list[list[int]]:
    """Return each reply's tokens, without the start and end tokens."""
    agent.model.eval()
    batch = agent.batchify(observations).to(next(agent.model.parameters()).device)
    # `batch_act` calls this too, but returns only ParlAI's spaced-out text: `i ' m`.
    best, _ = agent._generate(batch, agent.beam_size, max_tokens)
    return [tokens[1:-1].tolist() for tokens, *_ in best]


class ParlaiGenerator:
    """Generates replies from a checkpoint, through ParlAI."""

    def __init__(
        self, checkpoint: Path, settings: DecodingSettings, device: torch.device, seed: int = 0
    ) -> None:
        refuse(_decoding_faults(settings))
        model = load_for_parlai(checkpoint)
        self.codec, self.seed, self.batch_size = model.codec, seed, settings.batch_size
        self.max_tokens = model.longest_reply(settings.max_tokens)
        with tempfile.TemporaryDirectory() as scratch:
            self.agent = new_agent(
                **write_parlai_files(model, Path(scratch, "model"), checkpoint),
                **decoding_options(settings, model.shape.vocabulary),
                **device_options(device, settings.precision, model.shape.vocabulary),
                skip_generation=True,
            )

    def reply_ids(self, texts: Sequence[str]) -> list[list[int]]:
        seen = [observe(self.agent, text) for text in texts]
        order = sorted(range(len(seen)), key=lambda index: len(seen[index]["text_vec"]))
        replies: dict[int, list[int]] = {}
        for start in range(0, len(order), self.batch_size):
            batch = order[start : start + self.batch_size]
            found = search(self.agent, [seen[index] for index in batch], self.max_tokens)
            replies.update(zip(batch, found, strict=True))
        return [replies[index] for index in range(len(seen))]

    def _score(self, texts: Sequence[str], labels: Sequence[str]) -> dict[str, Sequence[object]]:
        pairs = zip(texts, labels, strict=True)
        seen = [observe(self.agent, text, eval_labels=[label]) for text, label in pairs]
        lengths = [len(example["eval_labels_vec"]) for example in seen]
        means = [
            act["metrics"]["loss"].value()
            for start in range(0, len(seen), _SCORED_AT_ONCE)
            for act in self.agent.batch_act(seen[start : start + _SCORED_AT_ONCE])
        ]
        totals = [mean * length for mean, length in zip(means, lengths, strict=True)]
        return {"label_nll": totals, "label_tokens": lengths}

    def __call__(self, examples: pa.Table, score_labels: bool) -> dict[str, Sequence[object]]:
        """Return the column `reply`; and `label_nll` and `label_tokens` if labels are scored."""
        rows = examples.to_pydict()
        texts = list(map(join_turns, rows["context"], rows["control"]))
        # Seeded by the part of the table, so that a job that resumes samples the same replies.
        torch.manual_seed(zlib.crc32(f"{self.seed} {rows['example_id'][:1]}".encode()))
        replies = list(map(self.codec.decode, self.reply_ids(texts)))
        return {"reply": replies, **(self._score(texts, rows["label"]) if score_labels else {})}
