"""What `snakemake translation` trains and tests, from the config."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from evenspeak.bundle import bundled
from evenspeak.errors import InputError
from evenspeak.pipeline.imports import short_path
from evenspeak.pipeline.schema import config_schema, refuse, suggestion
from evenspeak.pipeline.study import Study

SPANISH = "resources/translation/spanish.toml"
FRAMES = "resources/translation/training_frames.toml"
OCCUPATIONS = "resources/translation/occupations.txt"
GENDER_WORDS = (
    "resources/lexicons/core.tsv",
    *(f"resources/embeddings/{name}.txt" for name in ("pairs", "seeds", "gendered")),
)
_TATOEBA = {
    "name": "Tatoeba",
    "origin": "Tatoeba's contributors, as selected by manythings.org",
    "licence": "CC BY 2.0",
}


def _schema(key: str) -> dict[str, Any]:
    schema: dict[str, Any] = config_schema()["properties"]["translation"]["properties"][key]
    return schema


class TranslationPlan:
    """The files and settings of the translation rules. Making it checks their config."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.config: dict[str, Any] = study.config["translation"]
        self.models: dict[str, dict[str, Any]] = self.config["models"]
        self.pretrained: dict[str, dict[str, Any]] = self.config["pretrained"]
        self.archive = study._landing_place(self.config["corpus"]["url"])
        refuse(f"translation.{fault}" for fault in (*self._model_faults(), *self._file_faults()))
        self.references = {name: system["against"] for name, system in self.systems().items()}
        self.hub_models = {
            name: {key: value for key, value in model.items() if key != "label"}
            for name, model in self.pretrained.items()
        }

    def path(self, relative: str) -> str:
        return self._study.path(f"translation/{relative}")

    def log(self, rule: str, *wildcards: str) -> str:
        return self._study.log("translation", rule, *wildcards)

    def _files(self, value: str | list[str] | None) -> list[str]:
        references = [value] if isinstance(value, str) else value or []
        return [self._study.source(reference) for reference in references]

    def files(self, key: str) -> list[str]:
        """Return the files that a key such as `gender_test` names: none if it is not set."""
        return self._files(self.config[key])

    def given_pairs(self, data: str) -> list[str]:
        """Return the user's files that a kind of training data adds to the corpus."""
        return self.files("balanced_corpus") if data == "balanced" else []

    def corpus(self) -> list[str]:
        return self._files(self.config["corpus"]["path"]) or [self.path("sources/spa.txt")]

    def occupations(self) -> str:
        shipped = short_path(bundled(OCCUPATIONS))
        return next(iter(self.files("occupations")), shipped)

    def _provenance(self) -> dict[str, str | None]:
        """Return the corpus's name, origin and licence."""
        corpus = self.config["corpus"]
        known = {"name": PurePosixPath(self.corpus()[0]).name} if corpus["path"] else _TATOEBA
        return {key: corpus[key] or known.get(key) for key in _TATOEBA}

    def _seeds(self, model: str) -> list[int]:
        seeds: list[int] = self.models[model]["seeds"] or self._study.seeds
        return seeds

    def base(self, model: str, seed: str) -> str:
        """Return the checkpoint that a model takes its weights from."""
        if parent := self.models[model]["start_from"]:
            seeds = self._seeds(parent)
            return self.path(f"models/{parent}/seed{seed if int(seed) in seeds else seeds[0]}")
        return self.path(f"untrained/{self.models[model]['vectors']}/seed{seed}")

    def start(self, model: str, seed: str) -> str:
        """Return the checkpoint that training loads: the base, with new tags if it needs them."""
        own = self.models[model]
        if own["data"] == "speaker_tags" and not self._knows_tags(own["start_from"]):
            return self.path(f"before_tags/{model}/seed{seed}")
        return self.base(model, seed)

    def _knows_tags(self, model: str | None) -> bool:
        if model is None:
            return False
        own = self.models[model]
        return own["data"] == "speaker_tags" or self._knows_tags(own["start_from"])

    def examples(self, model: str, split: str) -> str:
        return self.path(f"data/{self.models[model]['data']}/{split}.parquet")

    def tests(self, model: str) -> str:
        """Return the test sentences, which carry tags only for a model that has learnt them."""
        tagged = self.models[model]["data"] == "speaker_tags"
        return self.path(f"tests/{'tagged' if tagged else 'plain'}.parquet")

    def training(self, model: str) -> dict[str, Any]:
        """Return a model's training settings: the defaults, then each level of overrides."""
        own = self.models[model]
        # These remedies' examples are few, so they are drawn as often as all the others together.
        is_scarce = own["data"] in ("speaker_tags", "balanced")
        settings: dict[str, Any] = {"balance_bins": 1} if is_scarce else {}
        for level in ("training", "finetuning") if own["start_from"] else ("training",):
            settings |= _schema(level)["default"] | self.config[level]
        known = _schema("training")["properties"]
        return settings | {key: value for key, value in own.items() if key in known}

    def systems(self) -> dict[str, dict[str, Any]]:
        """Return each system's label, its seeds, and the model that it is compared with."""
        first = next(iter(self.models), None)
        systems = {}
        for name, own in (self.models | self.pretrained).items():
            trained = name in self.models
            against = own["start_from"] or first if trained and name != first else None
            seeds = self._seeds(name) if trained else [0]
            systems[name] = {"label": own["label"] or name, "seeds": seeds, "against": against}
        return systems

    def vectors(self) -> list[str]:
        """Return the kinds of vectors that some model starts from."""
        return sorted({model["vectors"] for model in self.models.values()} - {"none"})

    def each_vectors(self, pattern: str) -> list[str]:
        """Fill `{vectors}` and `{seed}` in a path, for the vectors that each model starts from."""
        paths = (
            pattern.format(vectors=model["vectors"], seed=seed)
            for name, model in self.models.items()
            for seed in self._seeds(name)
            if model["vectors"] in self.vectors()
        )
        return sorted(set(paths))

    def facts(self) -> dict[str, Any]:
        """Return what the cards say of the study, as `TranslationFacts` holds it."""
        return {
            "systems": self.systems(),
            "models": self.models,
            "corpus": self._provenance(),
            "split": self.config["split"],
            "decoding": self.config["decoding"],
            "answers": self._study.config["report"]["model_card"],
        }

    def each_run(self, pattern: str, trained_only: bool = False) -> list[str]:
        """Fill `{translator}` and `{seed}` in a path, for each seed of each system in turn."""
        return [
            pattern.format(translator=name, seed=seed)
            for name, system in self.systems().items()
            for seed in system["seeds"]
            if name in self.models or not trained_only
        ]

    def _model_faults(self) -> Iterator[str]:
        earlier: list[str] = []
        for name, own in self.models.items():
            parent = own["start_from"]
            if parent and parent not in earlier:
                hint = suggestion(parent, earlier) if earlier else "List that model first."
                yield f"models.{name}.start_from: '{parent}' is not a model above it. {hint}"
            if parent and own["vectors"] != "none":
                yield f"models.{name}: it has the vectors of '{parent}'. Remove `vectors`."
            if self.training(name).get("lora_rank"):
                yield f"models.{name}: `lora_rank` is for Hugging Face models. Remove it."
            earlier.append(name)
        for name in self.models.keys() & self.pretrained.keys():
            yield f"pretrained.{name}: `models` has that name too. Rename one."
        if not self.models and not self.pretrained:
            yield "models: there is nothing to test. Name a model here or under `pretrained`."
        if self.config["architecture"]["width"] % self.config["architecture"]["heads"]:
            yield "architecture: `width` must be a multiple of `heads`."
        if self.config["split"]["test"] + self.config["split"]["valid"] >= 1:
            yield "split: `test` and `valid` leave nothing to train on. Lower them."

    def _file_faults(self) -> Iterator[str]:
        keys = ("balanced_corpus", "gender_test", "winomt", "occupations")
        named = {"corpus.path": self.config["corpus"]["path"]} | {k: self.config[k] for k in keys}
        for place, value in named.items():
            try:
                self._files(value)
            except InputError as error:
                yield f"{place}: {error}"
