"""A checked config, and the paths of its study's files."""

import importlib.util
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from evenspeak.bundle import bundled
from evenspeak.corpus._remedies import switched_on
from evenspeak.corpus.reading.formats import FORMATS, format_named
from evenspeak.errors import InputError
from evenspeak.evaluation._metrics import GOLD
from evenspeak.pipeline._arm_models import with_arm_models
from evenspeak.pipeline.imports import short_path
from evenspeak.pipeline.schema import refuse, suggestion, validated
from evenspeak.text._readings import READINGS

PAPER_LABELS = {
    "baseline": "Baseline",
    "cda": "CDA",
    "pos_data": "Pos Data",
    "bias": "Bias",
    "all": "All",
    "cda_bias": "CDA + Bias",
    "cda_bias_gen": "CDA + Bias + Gen Data",
}
_PAPER_FIGURES = {
    "figure1": ["baseline", "cda", "pos_data", "bias", "all"],
    "figure2": ["baseline", "all", "cda_bias"],
    "figure3": ["baseline", "all", "cda_bias", "cda_bias_gen"],
    "figure4": ["baseline", "all", "cda_bias", "cda_bias_gen"],
}


def files_in(model: str) -> list[str]:
    """Return the files of a model's folder, whose content decides reruns; none for a name."""
    return sorted(str(file) for file in Path(model).expanduser().glob("[!.]*") if file.is_file())


class Study:
    """One config's study. Making it checks the config, so that a fault stops before any job."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        needs_corpus = "translation" not in config and "llm" not in config
        self.config = config = validated(with_arm_models(config))
        self.name: str = config["study"]
        self.seeds: list[int] = config["seeds"]
        # Then `base_model.path` is the server's name for the model.
        self._is_served = "llm" in config and bool(config["llm"]["url"])
        path = config["corpus"]["path"]
        if not path and needs_corpus:
            refuse(["corpus.path is required, unless the config is for `translation` alone."])
        self.corpus_sources: list[str] = [path] if isinstance(path, str) else path or []
        first = next(iter(self.corpus_sources), "")
        self.corpus_name: str = config["corpus"]["name"] or Path(first).name
        test = config["test_corpus"]["path"] or []
        self._test_sources: list[str] = [test] if isinstance(test, str) else test
        # The settings that decide each dialogue's side. A test corpus takes the place of a share.
        self._split: dict[str, Any] = config["split"] | ({"test": 0} if test else {})
        positive = config["positive"]
        self.has_stand_in = not positive["path"] and positive["stand_in_share"] > 0
        self.left_out: list[str] = [
            name
            for name, model in config["models"].items()
            if model["positive"] and not (positive["path"] or self.has_stand_in)
        ]
        self.models: dict[str, dict[str, Any]] = {
            name: model for name, model in config["models"].items() if name not in self.left_out
        }
        swaps = config["evaluation"]["test_swapped"]
        self._tested_swapped = [name for name, m in self.models.items() if swaps and m["cda"]]
        self._lexicon_sources = list(
            dict.fromkeys([config["lexicon"], *config["scoring_lexicons"]])
        )
        # The training lexicon comes first. A user's file goes by its name without the suffix.
        self.lexicons: dict[str, str] = {Path(s).stem: s for s in self._lexicon_sources}
        self.training_lexicon = next(iter(self.lexicons))
        refuse([*self._model_faults(), *self._source_faults(), *self._setting_faults()])

    def path(self, relative: str) -> str:
        """Return a path under this study's results."""
        return f"results/{self.name}/{relative}"

    def log(self, rule: str, *wildcards: str) -> str:
        return self.path(f"logs/{'/'.join([rule, *wildcards])}.log")

    def benchmark(self, rule: str, *wildcards: str) -> str:
        return self.path(f"benchmarks/{'/'.join([rule, *wildcards])}.tsv")

    def download_path(self, name: str) -> str:
        return self._landing_place(self.config["downloads"][name]["url"])

    def _landing_place(self, url: str) -> str:
        file = PurePosixPath(unquote(urlsplit(url).path)).name
        return f"{self.config['download_folder']}/{file}"

    def source(self, reference: str) -> str:
        """Return the path of a file, `download:NAME`, `download:NAME/MEMBER` or `package:NAME`."""
        scheme, _, rest = reference.partition(":")
        if scheme == "download":
            name, _, member = rest.partition("/")
            if name not in self.config["downloads"]:
                hint = suggestion(name, self.config["downloads"])
                raise InputError(f"'{name}' is not listed under `downloads`. {hint}")
            return self.path(f"sources/{name}/{member}") if member else self.download_path(name)
        if scheme == "package":
            spec = importlib.util.find_spec("chitchat_dataset") if rest == "chitchat" else None
            if spec is None or spec.origin is None:
                raise InputError(
                    f"{reference} is not available. The one packaged corpus is "
                    "package:chitchat, which needs `pip install chitchat-dataset`."
                )
            return short_path(Path(spec.origin).with_name("dataset.json"))
        if not Path(reference).expanduser().exists():
            raise InputError(f"{reference} does not exist. Paths start from {Path.cwd()}.")
        return str(Path(reference).expanduser())

    def lexicon_source(self, name: str) -> str:
        """Return the file that a lexicon is read from."""
        source = self.lexicons[name]
        if source == "core":
            return short_path(bundled("resources/lexicons/core.tsv"))
        if source not in READINGS:
            return self.source(source)
        if not self.config["word_list"]:
            raise InputError(f"'{source}' needs `word_list`, the path of gendered_list.tsv.")
        return self.source(self.config["word_list"])

    def lexicon(self, name: str | None = None) -> str:
        """Return the study's own copy of a lexicon: by default, of the training lexicon."""
        return self.path(f"lexicons/{name or self.training_lexicon}.tsv")

    def _taken_from(self, section: str) -> str:
        """Return the dialogues of `corpus`, `test_corpus` or `positive`, or their sample."""
        sampled = ".sample" if self.config[section]["sample"] else ""
        return self.path(f"dialogues/{section}{sampled}.parquet")

    def dialogues_for_finetuning(self) -> str:
        """Return the corpus without the dialogues that pre-training takes."""
        if self.config["base_model"]["kind"] == "scratch":
            return self.path("dialogues/not_pretraining.parquet")
        return self._taken_from("corpus")

    def dialogues(self, source: str, swapped: bool = False) -> str:
        """Return the dialogues of a source, such as `original`, or their swapped copies."""
        if swapped:
            return self.path(f"dialogues/{source}.swapped.parquet")
        stand_in = {"original": "not_stand_in", "positive": "stand_in"}
        if self.has_stand_in and source in stand_in:
            return self.path(f"dialogues/{stand_in[source]}.parquet")
        if source == "original":
            return self.dialogues_for_finetuning()
        if source in ("positive", "test_corpus"):
            return self._taken_from(source)
        return self.path(f"dialogues/{source}.parquet")

    def example_parts(self, model: str) -> list[str]:
        """Return the tables of examples that make up a model's variant."""
        remedies = switched_on(self.models[model]).values()
        human = ["original", "test_corpus"] if self._test_sources else ["original"]
        sources = [*human, *(remedy.source for remedy in remedies if remedy.source)]
        copies = ["plain", *(remedy.copy for remedy in remedies if remedy.copy)]
        return [self.path(f"examples/{s}.{copy}.parquet") for s in sources for copy in copies]

    def writer_replies(self) -> list[str]:
        """Return the replies that generated data is made from: the first seed's, for all seeds."""
        run = f"{self.config['generated']['writer']}/seed{self.seeds[0]}"
        return [self.path(f"replies/{run}/{split}.parquet") for split in ("train", "valid")]

    def training(self, model: str) -> dict[str, Any]:
        """Return the training settings with the model's overrides."""
        return {key: self.models[model].get(key, v) for key, v in self.config["training"].items()}

    def label(self, model: str) -> str:
        return str(self.models[model]["label"] or PAPER_LABELS.get(model, model))

    def figure_models(self, figure: str) -> list[str]:
        chosen = self.config["figures"][figure] or _PAPER_FIGURES.get(figure, self.models)
        return [model for model in chosen if model in self.models] or list(self.models)

    def each_run(self, pattern: str, models: list[str] | None = None) -> list[str]:
        """Fill `{model}` and `{seed}` in a path, for each seed of each model in turn."""
        chosen = self.models if models is None else models
        return [pattern.format(model=model, seed=seed) for model in chosen for seed in self.seeds]

    def _model_faults(self) -> Iterator[str]:
        config, known = self.config, self.config["models"]
        named = [("palette", model) for model in config["palette"] if model != GOLD]
        for figure, models in config["figures"].items():
            named += [(f"figures.{figure}", model) for model in models or []]
        writer = config["generated"]["writer"]
        if any(model["generated"] for model in self.models.values()):
            named.append(("generated.writer", writer))
            if writer in self.left_out or (writer in known and known[writer]["generated"]):
                yield f"generated.writer: '{writer}' needs data that it cannot have. Name another."
        for place, model in named:
            if model not in known:
                yield f"{place}: unknown model '{model}'. {suggestion(model, known)}"
        if GOLD in known:
            yield "models.gold: that name stands for the labels in the metrics. Choose another."
        if not self.models:
            yield "models: each one needs positive data. Set `positive.path`."

    def _source_faults(self) -> Iterator[str]:
        config, base = self.config, self.config["base_model"]
        is_folder = (base["path"] or "").startswith((".", "/", "~")) and not self._is_served
        sources: list[tuple[str, str | None]] = [("corpus.path", s) for s in self.corpus_sources]
        sources += [("test_corpus.path", source) for source in self._test_sources]
        sources += [
            ("positive.path", config["positive"]["path"]),
            ("swap_dictionary", config["swap_dictionary"]),
            ("base_model.path", base["path"] if base["kind"] == "parlai" or is_folder else None),
        ]
        checks: list[tuple[str, Callable[[str], str], str]]
        checks = [(place, self.source, source) for place, source in sources if source]
        checks += [(f"lexicon '{name}'", self.lexicon_source, name) for name in self.lexicons]
        for place, find, source in checks:
            try:
                find(source)
            except InputError as error:
                yield f"{place}: {error}"
        if len(set(map(self.download_path, config["downloads"]))) < len(config["downloads"]):
            yield "downloads: two addresses end in the same file name, so one would hide the other."
        learnt = {os.path.realpath(source) for source in self.corpus_sources}
        for source in self._test_sources:
            if os.path.realpath(source) in learnt:
                yield f"test_corpus.path: {source} is in `corpus.path` too. Remove it from one."
        for key in ("corpus", "test_corpus", "positive"):
            if (name := config[key]["format"]) != "auto" and not format_named(name):
                yield f"{key}.format: unknown '{name}'. {suggestion(name, ['auto', *FORMATS])}"
        if len(self.lexicons) < len(self._lexicon_sources):
            yield "scoring_lexicons: two lexicons share a file name. Rename one."
        if (base["kind"] == "scratch") == bool(base["path"]):
            yield "base_model: `path` goes with `kind: parlai` or `kind: huggingface`, and only so."

    def _setting_faults(self) -> Iterator[str]:
        config, base = self.config, self.config["base_model"]
        shape = base["architecture"]
        if shape["width"] % shape["heads"]:
            yield "base_model.architecture: `width` must be a multiple of `heads`."
        if config["generated"]["neutral_low"] > config["generated"]["neutral_high"]:
            yield "generated: `neutral_low` is above `neutral_high`."
        decoding = config["decoding"]
        if decoding["min_tokens"] >= decoding["max_tokens"]:
            yield "decoding: `min_tokens` must be below `max_tokens`, which counts the end token."
        if decoding["guarantee"] and decoding["max_tokens"] < 3:
            yield "decoding.max_tokens: a guarantee needs room for two words and the end token."
        if config["corpus"]["assistant"] and not config["corpus"]["chat"]:
            yield "corpus.assistant: it has an effect only with `corpus.chat: true`."
        if config["swap_names"] and config["swap"] != "grammar":
            yield "swap_names: names are swapped only with `swap: grammar`."
        if config["split"]["group_separator"] and self.has_stand_in:
            yield (
                "positive.stand_in_share: it would train on dialogues of the tested groups. Remove "
                "it, or `split.group_separator`."
            )
        if config["engine"] == "parlai":
            yield from (f"{key}: this needs `engine: evenspeak`." for key in self._beyond_parlai())
        for model in self.models:
            if self.training(model)["lora_rank"] and base["kind"] != "huggingface":
                yield f"models.{model}: `lora_rank` needs `base_model.kind: huggingface`."

    def _beyond_parlai(self) -> list[str]:
        config, decoding = self.config, self.config["decoding"]
        trainings = [self.training(model) for model in self.models]
        used = {
            "base_model.kind": config["base_model"]["kind"] == "huggingface",
            "balance_bins": any(training["balance_bins"] for training in trainings),
            "precision bf16": any(s["precision"] == "bf16" for s in (*trainings, decoding)),
            "compile": any(s["compile"] is True for s in (*trainings, decoding)),
            "decoding.guarantee": decoding["guarantee"],
            "decoding.top_p": decoding["method"] == "sample" and decoding["top_p"] < 1,
            "resources.finetune.gpu above 1": config["resources"]["finetune"]["gpu"] > 1,
        }
        return [key for key, is_used in used.items() if is_used]
