"""Convert a model that ParlAI saved into a folder that transformers loads."""

import json
import logging
import tempfile
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

import torch
from parlai.agents.transformer.transformer import TransformerGeneratorAgent
from torch.nn import functional as F
from transformers import BlenderbotSmallForConditionalGeneration
from transformers.utils.logging import disable_progress_bar

from evenspeak.errors import InputError
from evenspeak.io.archive import copy_member, open_archive
from evenspeak.io.atomic import atomic_folder
from evenspeak.models.checkpoint import write_record
from evenspeak.models.parlai._ignored import name_ignored
from evenspeak.models.parlai.agent import new_agent, parlai_options
from evenspeak.models.parlai.agreement import LogitCheck, check_ids, padded
from evenspeak.models.parlai.checkpoint import read_weights
from evenspeak.models.parlai.codec import SPECIAL_TOKENS, ParlaiCodec
from evenspeak.models.parlai.weights import from_parlai, variant_faults
from evenspeak.models.transformer.model import START_ID, Transformer

log = logging.getLogger(__name__)

_SUFFIXES = ("", ".opt", ".dict", ".dict.codecs")
_LAYOUT = "A ParlAI model is four files: NAME, NAME.opt, NAME.dict and NAME.dict.codecs"
# The options that shape the model and its dictionary. The others name paths on the machine that
# trained it, files to download, or a schedule that a fine-tune must not inherit.
_KEPT_OPTIONS = (
    *("embedding_size", "ffn_size", "n_heads", "n_layers", "n_encoder_layers", "n_decoder_layers"),
    *("n_positions", "truncate", "text_truncate", "label_truncate", "learn_positional_embeddings"),
    *("variant", "activation", "embeddings_scale", "dropout", "force_fp16_tokens", "person_tokens"),
    *("dict_tokenizer", "dict_lower", "dict_max_ngram_size", "bpe_add_prefix_space"),
    *("dict_nulltoken", "dict_starttoken", "dict_endtoken", "dict_unktoken"),
)


def _unpacked(source: Path, scratch: Path) -> Path:
    """Return the model file that `source` is, or holds."""
    if present := [s for s in _SUFFIXES[1:] if Path(f"{source}{s}").is_file()]:
        if missing := [f"{source}{s}" for s in _SUFFIXES[1:] if s not in present]:
            raise InputError(f"{', '.join(missing)} is missing. {_LAYOUT}, side by side.")
        return source
    if source.is_dir():
        raise InputError(f"{source} is a folder. {_LAYOUT}: give the path of the first.")
    with open_archive(source) as members:
        whole = [m for m in members if all(PurePosixPath(f"{m}{s}") in members for s in _SUFFIXES)]
        # Beside its best model, ParlAI keeps the latest as NAME.checkpoint.
        models = [m for m in whole if m.suffix != ".checkpoint"] or whole
        if len(models) != 1:
            raise InputError(
                f"{source} holds {len(models)} ParlAI models. {_LAYOUT}. "
                "Put them side by side, and set base_model.path to the first."
            )
        for suffix in _SUFFIXES:
            copy_member(members, PurePosixPath(f"{models[0]}{suffix}"), scratch / f"model{suffix}")
    return scratch / "model"


def _options(model_file: Path, source: Path) -> dict[str, Any]:
    """Return the saved options, with ParlAI's defaults for those that the file lacks."""
    try:
        saved = dict(json.loads(Path(f"{model_file}.opt").read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{source}: the model's .opt file is not JSON ({error}). Fetch the model again."
        ) from error
    options = TransformerGeneratorAgent.upgrade_opt({**parlai_options(), **saved})
    if faults := variant_faults(options):
        raise InputError(
            f"{source} is not of the paper's architecture: {'; '.join(faults)}. "
            "Use a model like ParlAI's tutorial_transformer_generator or blender_90M."
        )
    return dict(options)


def _open_in_parlai(model_file: Path, options: dict[str, Any], source: Path) -> Any:
    """Return ParlAI's agent for a model file, in fp32 on the CPU."""
    dictionary = f"{model_file.absolute()}.dict"
    kept = {key: options[key] for key in _KEPT_OPTIONS}
    agent = new_agent(**kept, dict_file=dictionary, no_cuda=True)
    weights = read_weights(model_file, source)
    try:
        agent.load_state_dict(weights)
    except RuntimeError as error:
        raise InputError(
            f"{source}: the weights do not fit the model's .opt and .dict files (the dictionary "
            f"has {len(agent.dict):,} entries). Use the files that were saved together. "
            f"ParlAI says: {' '.join(str(error).split())[:300]}"
        ) from error
    return agent


def _codec(dictionary: Any, source: Path) -> ParlaiCodec:
    tokens = [dictionary[index] for index in range(len(dictionary))]
    if tuple(tokens[:4]) != SPECIAL_TOKENS:
        raise InputError(
            f"{source}: the dictionary starts with {tokens[:4]}. "
            f"Use a model with ParlAI's usual {', '.join(SPECIAL_TOKENS)}."
        )
    merges = Path(dictionary.bpe.codecs).read_text(encoding="utf-8")
    return ParlaiCodec(
        {token: dictionary.freq[token] for token in tokens}, merges, dictionary.lower
    )


@torch.no_grad()
def _gap_in_transformers(folder: Path, check: LogitCheck) -> float:
    """Check the folder in transformers, and return how far its logits are from ParlAI's."""
    model = BlenderbotSmallForConditionalGeneration.from_pretrained(folder)

    def logits() -> torch.Tensor:
        rows = []
        for context, label in check.examples:
            shifted = F.pad(padded([label[:-1]]), (1, 0), value=START_ID)
            output = model(padded([context]), decoder_input_ids=shifted, use_cache=False)
            rows.append(output.logits[0])
        return torch.cat(rows)

    as_it_is = logits()
    # Some releases of transformers do not scale the decoder's embeddings. The layer norm that
    # follows cancels the scale, except in its epsilon. Correcting the epsilon keeps the tolerance
    # tight.
    model.model.decoder.layernorm_embedding.eps /= model.config.d_model
    check._require_agreement(min(as_it_is, logits(), key=check.gap), "transformers")
    return check.gap(as_it_is)


def convert(source: Path, folder: Path) -> None:
    """Convert a ParlAI model file, or an archive of one. Write nothing unless the two agree."""
    disable_progress_bar()
    with atomic_folder(folder) as partial:
        # Beside the results, since a cluster's /tmp may not have a gigabyte free.
        with tempfile.TemporaryDirectory(dir=partial) as scratch:
            model_file = _unpacked(source, Path(scratch))
            options = _options(model_file, source)
            agent = _open_in_parlai(model_file, options, source)
            from_parlai(agent.model, _codec(agent.dict, source)).save(partial)
        # Check the saved files, since those are what later jobs will load.
        model = Transformer.load(partial, ParlaiCodec.load(partial))
        check_ids(agent, model, source)
        check = LogitCheck(agent, model, source)
        with torch.no_grad():
            logits = model.eval().logits(check.examples)
        agreement = check._require_agreement(logits, "evenspeak")
        gaps = {
            "evenspeak": check.gap(logits),
            "transformers": _gap_in_transformers(partial, check),
        }
        parameters = sum(weight.numel() for weight in model.parameters())
        facts = {"converted_from": source.name, "parameters": parameters, "logit_gaps": gaps}
        facts["agreement"] = asdict(agreement)
        facts["ignored_options"] = name_ignored(options, parlai_options(), source)
        write_record(partial, {"family": "transformer", **facts})
    log.info(
        "Converted %s: %s parameters, the same token ids as ParlAI, %s.",
        *(source.name, f"{parameters:,}", agreement),
    )
