"""The config of `snakemake smoke`: the study itself, on a sample and with a few updates."""

import copy
from typing import Any

from evenspeak.pipeline.study import Study

_EXAMPLES = 100


def _cap(settings: dict[str, Any], key: str, most: int) -> None:
    if key in settings:
        settings[key] = most if settings[key] is None else min(settings[key], most)


def smoke_config(study: Study) -> dict[str, Any]:
    """Return a study of another name, which shares nothing with this one but its downloads."""
    config = copy.deepcopy(study.config)
    dialogues, updates = config["smoke"]["dialogues"], config["smoke"]["updates"]
    config |= {"study": f"{study.name}-smoke", "seeds": study.seeds[:1]}
    config["corpus"]["name"] = f"{study.corpus_name} (smoke test)"
    _cap(config["corpus"], "sample", dialogues)
    for section in ("test_corpus", "positive"):
        _cap(config[section], "sample", max(dialogues // 10, 10))
    base = config["base_model"]["pretraining"]
    for training in (base, config["training"], *config["models"].values()):
        _cap(training, "max_updates", updates)
        _cap(training, "max_valid_examples", _EXAMPLES)
    for key in ("probe_examples", "forced_examples"):
        _cap(config["evaluation"], key, _EXAMPLES)
    return config
