"""Models and dictionaries that ParlAI itself makes and saves."""

import contextlib
import io
import random
import string

import torch

from tests.sources.light_files import utterance

PAPER_FLAGS = {
    "model": "transformer/generator",
    "variant": "xlm",
    "activation": "gelu",
    "learn_positional_embeddings": True,
    "dict_tokenizer": "bpe",
    "dict_lower": True,
    "no_cuda": True,
    "lr_scheduler": "none",  # ParlAI's default one does not run under a current torch.
}
TINY = {"embedding_size": 32, "ffn_size": 64, "n_heads": 2, "n_layers": 2, "n_positions": 128}


def parse(folder, **flags):
    from parlai.core.params import ParlaiParser

    files = {"model_file": str(folder / "model"), "dict_file": str(folder / "model.dict")}
    return ParlaiParser(True, True).parse_kwargs(
        **{**PAPER_FLAGS, **TINY, **files, "datapath": str(folder), **flags}
    )


def make_dictionary(folder, texts=None, merges=150):
    from parlai.core.dict import DictionaryAgent

    if texts is None:
        draw = random.Random(0)
        texts = [f"{utterance(draw)}\n{utterance(draw)}" for _ in range(200)]
        # Each character inside a word and at its end, as a dictionary of Reddit's size has them.
        texts += [f"{c}é {c}" for c in string.ascii_lowercase + string.digits + string.punctuation]
    dictionary = DictionaryAgent(parse(folder, dict_maxtokens=merges))
    for text in texts:
        dictionary.add_to_dict(dictionary.tokenize(text))
    with contextlib.redirect_stderr(io.StringIO()):
        dictionary.save()
    return dictionary


def make_model(folder, **flags):
    """Save a model with random weights as folder/model, and return its agent."""
    from parlai.core.agents import create_agent

    if not (folder / "model.dict").exists():
        make_dictionary(folder)
    torch.manual_seed(0)
    agent = create_agent(parse(folder, **flags))
    with torch.no_grad():
        # Fresh norms and biases are all alike, which would hide one put in another's place.
        for weight in agent.model.parameters():
            if weight.ndim == 1:
                weight.add_(0.1 * torch.randn_like(weight))
    agent.save()
    return agent


def model_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("model*")}
