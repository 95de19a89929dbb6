"""The files and settings of the rules that read the corpus and build each model's data."""

from collections.abc import Callable
from typing import Any, NoReturn

from evenspeak.corpus._remedies import REMEDIES, switched_on
from evenspeak.corpus.splitting import _TEST_PREFIX
from evenspeak.errors import InputError
from evenspeak.pipeline._arguments import arguments, checksums, unwatched
from evenspeak.pipeline.content import content_of
from evenspeak.pipeline.imports import _code_behind
from evenspeak.pipeline.study import Study
from evenspeak.text._readings import READINGS
from evenspeak.text.screening._lists import LIST_FILES

SPLITS = ("train", "valid", "test")
SOURCES = ("original", "test_corpus", *(r.source for r in REMEDIES.values() if r.source))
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
_READING_KEYS = ("format", "columns", "max_dialogues", "max_turn_words")
# What keeps the ids of each section's dialogues apart from the others'.
_PREFIXES = {"corpus": "", "test_corpus": _TEST_PREFIX, "positive": "positive:"}


def split_tables(folder: str) -> dict[str, str]:
    """Return the paths of a folder's train, valid and test tables, by those names."""
    return {split: f"{folder}/{split}.parquet" for split in SPLITS}


def without_corpus(wildcards: Any) -> NoReturn:
    """Stand in for the files of a config that is for translation alone."""
    raise InputError("This target needs a dialogue corpus. Set `corpus.path` in the config.")


class DatasetPlan:
    def __init__(self, study: Study) -> None:
        self._study, config = study, study.config
        positive = config["positive"]["path"]
        references = {
            "corpus": study.corpus_sources,
            "test_corpus": study._test_sources,
            "positive": [positive] if positive else [],
        }
        # The files of each section that has any.
        self.files = {
            key: list(map(study.source, refs)) for key, refs in references.items() if refs
        }
        self.tables = {key: study.path(f"dialogues/{key}.parquet") for key in self.files}
        self.corpus = study._taken_from("corpus")
        self.split = study._split
        dictionary = config["swap"] == "dictionary" and config["swap_dictionary"]
        self.dictionary = [study.source(dictionary)] if dictionary else []
        self.thins = min(config["thinning"].values()) < 1
        self.flattening = {
            "context_words": config["context_words"],
            "thinning": config["thinning"],
            "seed": config["split"]["seed"],
        }
        self.rebuilding = {k: v for k, v in config["generated"].items() if k != "writer"}

    def reading(self, section: str) -> dict[str, Callable[..., str]]:
        """Return the `params` of the rule that reads `corpus`, `test_corpus` or `positive`."""
        config = self._study.config
        settings = {key: config[section][key] for key in _READING_KEYS if key in config[section]}
        if section == "test_corpus":
            # A model is tested on turns that are cut like those that it learnt from.
            settings["max_turn_words"] = config["corpus"]["max_turn_words"]
        if config["corpus"]["chat"]:
            settings |= {key: config["corpus"][key] for key in ("chat", "assistant")}
        return arguments(
            settings=settings,
            prefix=_PREFIXES[section],
            input_checksums=checksums(self._study, *self.files.get(section, [])),
        ) | unwatched(expect=config[section]["expect"])

    def expected(self) -> dict[str, dict[str, Any]]:
        """Return the sizes to expect of each section. They are those of whole files."""
        sections = {key: self._study.config[key] for key in self.files}
        return {key: {} if s.get("max_dialogues") else s["expect"] for key, s in sections.items()}

    def checked(self) -> list[str]:
        """Return the record of `check_data`, if there is anything to check."""
        sizes = (v for e in self.expected().values() for k, v in e.items() if k != "tolerance")
        wanted = any(sizes) or "test_corpus" in self.files
        return [self._study.path("data_check.txt")] if wanted else []

    def sample_size(self, wildcards: Any) -> int:
        return int(self._study.config[wildcards.section]["sample"])

    def source(self, wildcards: Any) -> str:
        """Return the `source` of a table's examples. A test corpus is as human as the corpus."""
        return "original" if wildcards.source == "test_corpus" else str(wildcards.source)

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
