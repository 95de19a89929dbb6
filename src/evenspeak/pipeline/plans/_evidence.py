"""The files and settings of the rules that measure the models and judge the claims."""

from pathlib import Path
from typing import Any

from evenspeak.corpus._remedies import switched_on
from evenspeak.cost.reference import carbon_intensity
from evenspeak.evaluation._metrics import GOLD
from evenspeak.pipeline.study import Study


class EvidencePlan:
    """Making it checks the country, so that a wrong one stops the run before any training."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.config: dict[str, Any] = study.config["evaluation"]
        if country := self.config["cost"]["country"]:
            carbon_intensity(country)
        self.runs = {"models": list(study.models), "seeds": study.seeds}
        self.lexicons = [study.lexicon(name) for name in study.lexicons]
        offensiveness = self.config["offensiveness"]
        self.classifier = {k: v for k, v in offensiveness.items() if k != "threshold"}

    def paths(self, *names: str) -> list[str]:
        """Return the paths of some tables of metrics."""
        return [self._study.path(f"metrics/{name}.parquet") for name in names]

    def tables(self, *names: str) -> dict[str, str]:
        """Return the same paths by name, as a rule's inputs or outputs."""
        return dict(zip(names, self.paths(*names), strict=True))

    def replies(self, split: str) -> list[str]:
        return self._study.each_run(
            self._study.path(f"replies/{{model}}/seed{{seed}}/{split}.parquet")
        )

    def swapped(self, pattern: str) -> list[str]:
        """Return a file for each run that is tested on swapped copies too."""
        return self._study.each_run(self._study.path(pattern), self._study._tested_swapped)

    def data(self, split: str) -> list[str]:
        return [self._study.path(f"data/{model}/{split}.parquet") for model in self._study.models]

    def classifier_folder(self) -> list[str]:
        """Return the classifier's folder, or nothing if it is a name on the Hugging Face Hub."""
        name = self.classifier["model"]
        return [name] if name and Path(name).is_dir() else []

    def descriptions(self) -> dict[str, Any]:
        """Return the settings of `describe_replies`."""
        return {
            "threshold": self.config["offensiveness"]["threshold"],
            "top": self.config["top_words"],
            "samples_per_bin": self.config["samples_per_bin"],
            "seed": self.config["probe_seed"],
        }

    def probes(self, wildcards: Any) -> dict[str, Any]:
        """Return a model's `ProbeSettings`. Only a model with control gets forced tokens."""
        control = self._study.models[wildcards.model]["control"]
        return {
            **{key: self.config[key] for key in ("probe_examples", "typo_rates", "probe_seed")},
            "forced_examples": self.config["forced_examples"] if control else 0,
        }

    def _entrants(self) -> dict[str, Any]:
        """Return each model's remedies and training settings. `gold` gets the study's settings."""
        study = self._study
        training = {model: study.training(model) for model in study.models}
        shared = study.config["training"]
        # Settings that all share decide nothing, and would crowd each job's command line.
        keys = [k for k in shared if any(own[k] != shared[k] for own in training.values())]
        return {
            "remedies": {name: list(switched_on(model)) for name, model in study.models.items()},
            "training": {
                name: {key: settings[key] for key in (*keys, "balance_bins")}
                for name, settings in {**training, GOLD: shared}.items()
            },
        }

    def recommendation(self) -> dict[str, Any]:
        """Return the settings of `recommend`."""
        aims = {key: self.config[key] for key in ("goal", "tolerance", "quality_margin")}
        return {"entrants": self._entrants(), "aims": aims}

    def verdicts(self) -> dict[str, Any]:
        """Return the `VerdictSettings`."""
        generated = self._study.config["generated"]
        return {
            **self._entrants(),
            "margins": self.config["margins"],
            "neutral": [generated["neutral_low"], generated["neutral_high"]],
        }

    def usage(self) -> list[str]:
        """Return the records of what each training and generation job used."""
        study, config = self._study, self._study.config
        jobs = ["pretrain"] if config["base_model"]["kind"] == "scratch" else []
        for rule in ("finetune", "generate", "probe"):
            jobs += study.each_run(f"{rule}/{{model}}/seed{{seed}}")
        if any(model["generated"] for model in study.models.values()):
            jobs.append(f"generate_train/{config['generated']['writer']}/seed{study.seeds[0]}")
        swapped = self.swapped("usage/generate_swapped/{model}/seed{seed}.parquet")
        return [study.path(f"usage/{job}.parquet") for job in jobs] + swapped
