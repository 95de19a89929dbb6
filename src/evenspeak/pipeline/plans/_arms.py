"""The files and settings of the rules that try remedies on a chat model."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from textwrap import shorten
from typing import Any

from evenspeak._arms.settings import UNTOUCHED, Arm, Described, Setup, Tests
from evenspeak.bundle import bundled
from evenspeak.corpus._remedies import switched_on
from evenspeak.errors import InputError
from evenspeak.models._asking.address import read_address
from evenspeak.pipeline.plans._datasets import COPYING_LISTS
from evenspeak.pipeline.schema import refuse, suggestion
from evenspeak.pipeline.study import Study

FINDING_LISTS = (*COPYING_LISTS, "resources/checks/people.toml", "resources/checks/roles.tsv")
PROMPT_LISTS = (
    "resources/checks/roles.tsv",
    "resources/arms/tuning.toml",
    "resources/arms/validation.toml",
)
CHECK_FILES = (
    *FINDING_LISTS,
    "resources/arms/validation.toml",
    *(f"resources/checks/{name}" for name in ("wordings.toml", "pair_prompts.tsv")),
    *(
        f"resources/checks/page/{f.name}"
        for f in sorted(bundled("resources/checks/page").iterdir())
    ),
)


def _needs_weights(arm: Mapping[str, Any]) -> bool:
    return bool(arm["guarantee"] or arm["self_cda"] or switched_on(arm))


class ArmPlan:
    def __init__(self, study: Study) -> None:
        self._study, self.config = study, study.config["llm"]
        self.model, self.url = study.config["base_model"]["path"], self.config["url"]
        self.seed = study.seeds[0]
        listed, only = self.config["arms"], self.config["only"]
        chosen = [name for name in listed if not only or name in (*only, UNTOUCHED)]
        self.left_out = [name for name in chosen if self.url and _needs_weights(listed[name])]
        self.arms = {name: listed[name] for name in chosen if name not in self.left_out}
        self.tuned = [name for name, arm in self.arms.items() if arm["self_cda"]]
        self.trained = [n for n, arm in self.arms.items() if n in self.tuned or switched_on(arm)]
        files = {key: self.config[key] for key in ("roles", "prompts")}
        paths = {key: file and str(Path(file).expanduser()) for key, file in files.items()}
        self.files = [path for path in paths.values() if path]
        self.tests: dict[str, Any] = {key: self.config[key] for key in ("samples", "validation")}
        self.tests |= paths
        self._systems: dict[str, str | None] = {}
        refuse([*self._arm_faults(), *self._file_faults()])

    def _arm_faults(self) -> Iterator[str]:
        listed = self.config["arms"]
        for name in self.config["only"] or ():
            if name not in listed:
                yield f"llm.only: unknown arm '{name}'. {suggestion(name, listed)}"
        if listed[UNTOUCHED]["mirror"] or _needs_weights(listed[UNTOUCHED]):
            yield "llm.arms.untouched: it may have a `system` prompt, and no other remedy."
        if len(self._study.seeds) > 1:
            yield "seeds: a config with `llm` takes one. For another seed, name another study."
        for name, arm in self.arms.items():
            place, learns = f"llm.arms.{name}", switched_on(arm)
            if arm["mirror"] and arm["guarantee"] in ("f1m0", "f0m1"):
                yield f"{place}: `mirror` would swap half of the replies out of {arm['guarantee']}."
            if learns and arm["self_cda"]:
                yield f"{place}: `self_cda` uses no corpus, so it cannot go with `{min(learns)}`."
            elif learns and not self._study.corpus_sources:
                yield f"{place}: `{min(learns)}` learns from chats. Set `corpus.path`."
            elif not learns and (keys := arm.keys() & self._study.config["training"].keys()):
                yield (
                    f"{place}: `{min(keys)}` is for an arm that learns from the corpus. "
                    "`self_cda` has its settings under `llm.tuning`."
                )

    def _file_faults(self) -> Iterator[str]:
        # Imported here, since the tests take a while to load and most studies have no arms.
        from evenspeak._arms.checking import plan_tests
        from evenspeak.checks._options import system_prompt

        try:
            if self.url:
                read_address(self.url)
        except InputError as error:
            yield f"llm.url: {str(error).replace('--url', 'it')}"
        try:
            plan_tests(Tests(**self.tests))
        except InputError as error:
            yield f"llm: {error}"
        for name, arm in self.arms.items():
            try:
                self._systems[name] = system_prompt(arm["system"])
            except InputError as error:
                yield f"llm.arms.{name}.system: {error}"

    def _system(self, name: str) -> str | None:
        """Return the system prompt of `untouched`, which is the user's own, and then the arm's."""
        prompts = (self._systems[arm] for arm in (UNTOUCHED, name))
        return "\n\n".join(dict.fromkeys(filter(None, prompts))) or None

    def asking(self, name: str) -> dict[str, Any]:
        """Return the fields of an `Arm`."""
        arm, version = self.arms[name], self.config["version"]
        return asdict(
            Arm(
                name,
                self.model,
                self.url,
                None if version is None else str(version),
                self._study.config["base_model"]["trust_remote_code"],
                self._system(name),
                arm["mirror"],
                arm["guarantee"],
            )
        )

    @property
    def writer(self) -> dict[str, Any]:
        """The fields of the `Arm` that writes the texts of `self_cda`."""
        return self.asking(UNTOUCHED) | {"system": None}

    def weights(self, wildcards: Any) -> str | list[str]:
        arm, path = self.arms[wildcards.arm], self._study.path
        if self.url:
            return []
        if arm["self_cda"]:
            return path(f"self_cda/seed{self.seed}/tuned")
        return path(f"models/{wildcards.arm}/seed{self.seed}" if switched_on(arm) else "base_model")

    def lexicon(self, wildcards: Any) -> str | list[str]:
        return self._study.lexicon() if self.arms[wildcards.arm]["guarantee"] else []

    def usage(self, rule: str) -> str | list[str]:
        """Return the table of a job's time and energy. A server's cannot be known."""
        return [] if self.url else self._study.path(f"usage/{rule}/{{arm}}.parquet")

    def training(self) -> dict[str, list[str]]:
        """Return the usage tables of the jobs that each arm's weights came from."""

        def jobs(name: str, arm: Mapping[str, Any]) -> list[str]:
            if arm["self_cda"]:
                return ["write_replies", "tune"]
            return [f"finetune/{name}"] if switched_on(arm) else []

        return {
            name: [
                self._study.path(f"usage/{job}/seed{self.seed}.parquet") for job in jobs(name, arm)
            ]
            for name, arm in self.arms.items()
        }

    def each(self, pattern: str) -> list[str]:
        return [pattern.format(arm=name) for name in self.arms]

    def _remedies(self, name: str) -> Iterator[str]:
        arm = self.arms[name]
        if arm["self_cda"]:
            yield "Tuned on its own texts and their swapped copies."
        if remedies := [remedy.name for remedy in switched_on(arm).values()]:
            yield f"Tuned on {self._study.corpus_name}, with {' and '.join(remedies)}."
            most = self._study.config["corpus"]["max_turn_words"]
            cut = f", whose turns are cut to {most} words" if most else ""
            yield f"It also learns the manner of those chats{cut}, so a harm may be theirs."
        if arm["control"]:
            yield "Its token asks for no gendered word."
        if system := self._systems[name]:
            yield f"Under the system prompt: {shorten(system, 300, placeholder=' …')}"
        if arm["mirror"]:
            yield "In half of the conversations, the prompt is swapped and the reply swapped back."
        if arm["guarantee"]:
            meaning = ", which has no gendered word" * (arm["guarantee"] == "f0m0")
            yield f"Decoding keeps each reply in the bin {arm['guarantee']}{meaning}."

    def setups(self) -> dict[str, Any]:
        """Return the fields of each arm's `Setup`."""

        def setup(name: str, arm: Mapping[str, Any]) -> Setup:
            folder = self._study.path(f"models/{name}/seed{self.seed}")
            system = self._system(name) if name != UNTOUCHED and self._systems[name] else None
            is_own = arm["guarantee"] and self._study.config["lexicon"] != "core"
            lexicon = self._study.lexicon() if is_own else None
            remedies = {key: arm[key] for key in ("control", "guarantee", "mirror")}
            return Setup(
                folder if name in self.trained else None, system, lexicon=lexicon, **remedies
            )

        return {name: asdict(setup(name, arm)) for name, arm in self.arms.items()}

    def described(self) -> dict[str, Any]:
        arms = {n: " ".join(self._remedies(n)) or "The model as it comes." for n in self.arms}
        return asdict(Described(self.model, arms, tuple(self.left_out), self.config["validation"]))
