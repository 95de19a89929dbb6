"""The files and settings of the rules that read the corpus and build each model's data."""

from typing import Any, NoReturn

from evenspeak.corpus._remedies import REMEDIES, switched_on
from evenspeak.errors import InputError
from evenspeak.pipeline._arguments import checksums
from evenspeak.pipeline.content import content_of
from evenspeak.pipeline.imports import _code_behind
from evenspeak.pipeline.study import Study
from evenspeak.text._readings import READINGS
from evenspeak.text.screening._lists import LIST_FILES

SPLITS = ("train", "valid", "test")
SOURCES = ("original", *(remedy.source for remedy in REMEDIES.values() if remedy.source))
FORMS = ("plain", *(remedy.copy for remedy in REMEDIES.values() if remedy.copy))
SWAP_LISTS = tuple(
    f"resources/lexicons/{name}"
    for name in (
        "core.tsv",
        "swap_extra.tsv",
        "first_names.tsv",
        "grammar.toml",
        "neutral.toml",
        "unisex_names.tsv",
        "not_people.toml",
    )
)
COPYING_LISTS = (*SWAP_LISTS, *LIST_FILES)
_READING_KEYS = ("format", "columns", "expect", "max_dialogues", "max_turn_words")


def split_tables(folder: str) -> dict[str, str]:
    """Return the paths of a folder's train, valid and test tables, by those names."""
    return {split: f"{folder}/{split}.parquet" for split in SPLITS}


def without_corpus(wildcards: Any) -> NoReturn:
    """Stand in for the files of a config that is for translation alone."""
    raise InputError("This target needs a dialogue corpus. Set `corpus.path` in the config.")


class DatasetPlan:
    def __init__(self, study: Study) -> None:
        self._study, config = study, study.config
        self.corpus = [study.source(source) for source in study.corpus_sources]
        self.positive = config["positive"]["path"] and study.source(config["positive"]["path"])
        dictionary = config["swap"] == "dictionary" and config["swap_dictionary"]
        self.dictionary = [study.source(dictionary)] if dictionary else []
        self.thins = min(config["thinning"].values()) < 1
        self.flattening = {
            "context_words": config["context_words"],
            "thinning": config["thinning"],
            "seed": config["split"]["seed"],
        }
        self.rebuilding = {k: v for k, v in config["generated"].items() if k != "writer"}

    def reading(self, section: str) -> dict[str, Any]:
        """Return the `ReadingSettings` of `corpus` or `positive`."""
        settings = self._study.config[section]
        return {key: settings[key] for key in _READING_KEYS if key in settings}

    def lexicon_rows(self, wildcards: Any) -> str:
        return READINGS.get(self._study.lexicons[wildcards.name], READINGS["dinan-all"]).rows

    def lexicon_checksum(self, wildcards: Any) -> list[str]:
        return content_of(self._study, self._study.lexicon_source(wildcards.name))

    def swapping(self) -> dict[str, Any]:
        """Return the settings of `swap`."""
        return {
            "method": self._study.config["swap"],
            "names": self._study.config["swap_names"],
            "screened": self._study.config["swap_screen"],
            "input_checksums": checksums(self._study, *self.dictionary),
        }

    def rewriting(self) -> dict[str, Any]:
        """Return the settings of `rewrite_to_they`, which ignores `swap` and `swap_names`."""
        fixed = {"method": "grammar", "names": False, "they": True, "input_checksums": []}
        return self.swapping() | fixed

    def dialogues(self, wildcards: Any) -> str:
        """Return a source's dialogues as they are, in the form `plain`, or else a remedy's copy."""
        if wildcards.form == "plain":
            return self._study.dialogues(wildcards.source)
        return self._study.path(f"dialogues/{wildcards.source}.{wildcards.form}.parquet")

    def edits(self, wildcards: Any) -> list[str]:
        """Return the functions that a model's examples pass through."""
        remedies = switched_on(self._study.models[wildcards.model]).values()
        return [remedy.edit for remedy in remedies if remedy.edit]

    def edit_code(self, wildcards: Any) -> list[str]:
        return _code_behind(edit.partition(":")[0] for edit in self.edits(wildcards))
