"""The runs that the config's `sweep` asks for."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from evenspeak.errors import InputError
from evenspeak.pipeline.schema import config_schema, refuse, suggestion, validated
from evenspeak.pipeline.study import Study

_PAPER_MODELS = ("all", "cda_bias_gen")
_PAPER_DROPOUTS = (0.1, 0.125, 0.15, 0.175, 0.2)
# From the paper's 3.1e-7, these reach the rates of ParlAI's own recipes for the same model.
_RATE_FACTORS = (1, 3, 10, 30)


class Sweep:
    """One training setting at several values. Making it checks them, before any job."""

    def __init__(self, study: Study) -> None:
        self._study = study
        wanted = study.config["sweep"]
        self.setting: str = wanted["setting"]
        paper_models = [model for model in _PAPER_MODELS if model in study.models]
        self.models: list[str] = wanted["models"] or paper_models or list(study.models)
        # Each value by its name in paths and tables.
        self.values: dict[str, Any] = {}
        rate = study.config["training"]["learning_rate"]
        usual = {
            "dropout": _PAPER_DROPOUTS,
            "learning_rate": [float(f"{factor * rate:.6g}") for factor in _RATE_FACTORS],
        }
        refuse(self._take(wanted["values"] or usual.get(self.setting, ())))

    def _take(self, values: Any) -> Iterator[str]:
        """Keep each value that training would accept, and yield each fault."""
        study = self._study
        for model in self.models:
            if model not in study.models:
                yield f"sweep.models: unknown model '{model}'. {suggestion(model, study.models)}"
        known = config_schema()["properties"]["training"]["properties"]
        if self.setting not in known:
            yield f"sweep.setting: unknown '{self.setting}'. {suggestion(self.setting, known)}"
            return
        if not values:
            yield f"sweep.values: list the values of '{self.setting}' to try."
        for value in values:
            try:
                trial = validated({**study.config, "training": {self.setting: value}})
            except InputError:
                yield f"sweep.values: {value!r} is not a valid training.{self.setting}."
            else:
                taken = trial["training"][self.setting]
                self.values["null" if taken is None else str(taken)] = taken
        adapters = self.setting == "lora_rank" and any(self.values.values())
        if adapters and study.config["base_model"]["kind"] != "huggingface":
            yield "sweep.setting: `lora_rank` needs `base_model.kind: huggingface`."

    def training(self, model: str, value: str) -> dict[str, Any]:
        """Return a model's training settings with the value that `value` names."""
        return {**self._study.training(model), self.setting: self.values[value]}

    def each_run(self, pattern: str) -> list[str]:
        """Fill `{model}`, `{value}` and `{seed}` in a path, the last varying fastest."""
        runs = product(self.models, self.values, self._study.seeds)
        return [pattern.format(model=model, value=value, seed=seed) for model, value, seed in runs]
