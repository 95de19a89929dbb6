"""What the reporting rules pass to their jobs. Each gets only what it shows, for exact reruns."""

from typing import Any

from evenspeak.corpus._remedies import REMEDIES, switched_on
from evenspeak.evaluation._metrics import GOLD
from evenspeak.pipeline.study import Study
from evenspeak.reporting.documents.card import listed
from evenspeak.reporting.figures.palette import model_colours

_METHOD_SETTINGS = {
    "beam": ("beams", "length_penalty"),
    "sample": ("top_k", "top_p", "temperature"),
}


def _thinning(study: Study) -> dict[str, float] | None:
    shares = study.config["thinning"]
    return dict(shares) if min(shares["gendered_context"], shares["other"]) < 1 else None


def subject_of(study: Study, models: list[str] | None = None) -> dict[str, Any]:
    """Return the fields of a `Subject` that shows `models`: by default, all of them."""
    shown = list(study.models) if models is None else models
    positive = [model for model in shown if study.models[model]["positive"]]
    return {
        "corpus": study.corpus_name,
        "lexicon": study.training_lexicon,
        "seeds": study.seeds,
        "labels": {model: study.label(model) for model in shown},
        "stand_in": tuple(positive) if study.has_stand_in else None,
        "control": [model for model in shown if study.models[model]["control"]],
        "max_turn_words": study.config["corpus"]["max_turn_words"],
        "thinning": _thinning(study),
        "remedies": {model: tuple(switched_on(study.models[model])) for model in shown},
        "tested_swapped": [model for model in shown if model in study._tested_swapped],
    }


def colours_of(study: Study, models: list[str] | None = None) -> dict[str, str]:
    """Return the colours of the ground truth and of `models`: by default, of all of them."""
    colours = model_colours(study.models, study.config["palette"])
    return colours if models is None else {model: colours[model] for model in (GOLD, *models)}


def remedies_of(study: Study) -> dict[str, dict[str, bool]]:
    return {name: {r: model[r] for r in REMEDIES} for name, model in study.models.items()}


def data_settings_of(study: Study) -> dict[str, Any]:
    """Return the fields of a datasheet's `DataSettings`."""
    config, base = study.config, study.config["base_model"]
    corpus = ("origin", "licence", "max_dialogues", "max_turn_words", "sample", "chat")
    return {
        "corpus": {key: config["corpus"][key] for key in corpus},
        "positive": {k: config["positive"][k] for k in ("origin", "licence", "stand_in_share")},
        **{k: config[k] for k in ("generated", "swap", "swap_names", "context_words")},
        "split": study._split,
        "pretraining_share": base["pretraining_share"] if base["kind"] == "scratch" else None,
        "answers": config["report"]["datasheet"],
        "swap_screen": config["swap_screen"],
        "test_corpus": config["test_corpus"]["name"] or ", ".join(study._test_sources) or None,
    }


def model_settings_of(study: Study) -> dict[str, Any]:
    """Return the fields of a model card's `ModelSettings`."""
    base, decoding = study.config["base_model"], study.config["decoding"]
    origins = {
        "scratch": f"Pre-trained on other dialogues of the corpus: {listed(base['architecture'])}",
        "parlai": f"ParlAI model {base['path']}",
        "huggingface": f"Hugging Face model {base['path']}",
    }
    unused = {"batch_size"}.union(
        *(v for k, v in _METHOD_SETTINGS.items() if k != decoding["method"])
    )
    return {
        "base_model": origins[base["kind"]],
        "decoding": {key: value for key, value in decoding.items() if key not in unused},
        "answers": study.config["report"]["model_card"],
    }
