"""What `snakemake embeddings` audits, from the config. Making it checks that part."""

from pathlib import Path
from typing import Any

from evenspeak.corpus._remedies import switched_on
from evenspeak.errors import InputError
from evenspeak.pipeline.content import content_of
from evenspeak.pipeline.plans._arms import ArmPlan
from evenspeak.pipeline.plans._datasets import SWAP_LISTS
from evenspeak.pipeline.schema import refuse
from evenspeak.pipeline.study import Study
from evenspeak.text.words import words

TRAINED = {"glove": "GloVe", "gn_glove": "GN-GloVe"}
BASE = "base_model"
DEFAULT_LISTS = (
    *(f"resources/embeddings/{name}.txt" for name in ("pairs", "equalise", "seeds", "gendered")),
    *(f"resources/embeddings/{name}" for name in ("professions.txt", "sentences.txt", "weat.json")),
    "resources/lexicons/core.tsv",
)
SWAPPING = tuple(path for path in SWAP_LISTS if path not in DEFAULT_LISTS)
_ROLES = "resources/checks/roles.tsv"
EMBEDDING_FIGURES = ("professions", "clusters", "spectrum", "phrase", "coordinate")


class EmbeddingPlan:
    def __init__(self, study: Study) -> None:
        self._study = study
        self.config: dict[str, Any] = study.config["embeddings"]
        self._faults: list[str] = []
        self.lists, self._files = self._sources("lists"), self._sources("vectors")
        self._arms = ArmPlan(study) if "llm" in study.config else None
        # A chat model's study may have no corpus to train vectors on.
        self.vectors = [*(() if self._arms else TRAINED), *self._files]
        self.encoders: dict[str, str] = {
            name: str(Path(source).expanduser()) if source.startswith("~") else source
            for name, source in self.config["encoders"].items()
        }
        models = self._arms.trained if self._arms else list(study.models)
        self.models = models if self.config["study_models"] else []
        names = [*TRAINED, *self._files, *self.encoders, BASE, *self.models]
        for name in dict.fromkeys([*self._files, *self.encoders]):
            if names.count(name) > 1:
                self._faults.append(f"embeddings: the name '{name}' is taken. Choose another.")
        context = self.config["context"]
        if not 0 < len(words(context["female_phrase"])) == len(words(context["male_phrase"])):
            self._faults.append("embeddings.context: the phrases need the same number of words.")
        refuse(self._faults)

    def _sources(self, key: str) -> dict[str, str]:
        found = {}
        for name, source in self.config[key].items():
            try:
                if source:
                    found[name] = self._study.source(source)
            except InputError as error:
                self._faults.append(f"embeddings.{key}.{name}: {error}")
        return found

    def path(self, relative: str) -> str:
        return self._study.path(f"embeddings/{relative}")

    def seed_lists(self, method: str) -> dict[str, str]:
        """Return the user's lists that training by `method` reads."""
        used = ("pairs", "female", "male") if method == "gn_glove" else ()
        return {name: path for name, path in self.lists.items() if name in used}

    def vector_file(self, name: str) -> str:
        return self._files.get(name) or self.path(f"vectors/{name}.vec")

    def content(self, *files: str) -> list[str]:
        """Return the checksums of the user's lists, and of `files`."""
        return content_of(self._study, *self.lists.values(), *files)

    def checkpoint(self, folder: str) -> str:
        """Return the path of `encoders/NAME`, `base_model` or `models/MODEL/seedK`."""
        return (self.path if folder.startswith("encoders/") else self._study.path)(folder)

    def trusts(self, folder: str) -> bool:
        section = "embeddings" if folder.startswith("encoders/") else "base_model"
        return bool(self._study.config[section]["trust_remote_code"])

    def identity(self, audited: str) -> dict[str, Any]:
        """Return the `Identity` of some vectors by their name, or of a model by its folder."""
        if audited.startswith("models/"):
            _, name, seed = audited.split("/")
            models = {} if self._arms else self._study.models
            plain = (model for model in models if not switched_on(models[model]))
            return {
                "name": name,
                "label": name if self._arms else self._study.label(name),
                "seed": int(seed.removeprefix("seed")),
                "words_chosen_by": BASE,
                "compared_with": next(plain, BASE),
            }
        name = audited.removeprefix("encoders/")
        label = {**TRAINED, BASE: "Base model"}.get(name, name)
        source = "glove" if name == "gn_glove" else name
        return {"name": name, "label": label, "words_chosen_by": source, "compared_with": source}

    def audit(self, part: str) -> str:
        return self.path(f"audits/{part}.parquet")

    def audits(self) -> list[str]:
        parts = [f"vectors/{name}" for name in self.vectors]
        parts += [f"encoders/{name}" for name in self.encoders]
        parts += [BASE] if self.models else []
        parts += self._study.each_run("models/{model}/seed{seed}", self.models)
        return [self.audit(part) for part in parts]
