"""What the reporting rules pass to their jobs. Each gets only what it shows, for exact reruns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from evenspeak.reporting.palette import model_colours

if TYPE_CHECKING:
    from evenspeak.pipeline.study import Study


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
    }


def colours_of(study: Study, models: list[str] | None = None) -> dict[str, str]:
    """Return the colours of the ground truth and of `models`: by default, of all of them."""
    colours = model_colours(study.models, study.config["palette"])
    return colours if models is None else {model: colours[model] for model in ("gold", *models)}
