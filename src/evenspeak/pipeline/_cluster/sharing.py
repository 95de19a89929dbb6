"""Schedule `jobs_per_gpu` jobs on each card. Snakemake's `gpu` can only count whole ones."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from evenspeak.pipeline._cluster.slurm import as_typed


class GpuSharing:
    """On one machine `gpu` comes to count places on cards. Under Slurm, seeds are grouped."""

    def __init__(self, workflow: Any, seeds: Sequence[int], jobs_per_gpu: int) -> None:
        self._workflow, self._seeds, self._jobs_per_gpu = workflow, seeds, jobs_per_gpu
        # These rules may be read again as a module, by when `gpu` counts places.
        asked = workflow.global_resources.get("gpu").value
        self._cards: int | None = vars(workflow).setdefault("_evenspeak_cards", asked)
        self._counts_places = False

    def count_places(self, rules: Iterable[Any]) -> None:
        """Let `--resources gpu=1` admit `jobs_per_gpu` jobs."""
        self._counts_places = True
        if self._cards:
            self._workflow.register_resource("gpu", self._cards * self._jobs_per_gpu)
        for rule in rules:
            asked = rule.resources.get("gpu")
            # A job on several cards has them to itself.
            if not asked.is_evaluable() and (asked.value or 0) > 1:
                rule.resources["gpu"] = asked.value * self._jobs_per_gpu

    def group_size(self, rule: Any) -> int:
        """Return how many of a rule's jobs can be queued as one: 1 if they cannot share a GPU."""
        on_one_card = rule.resources.get("gpu") == 1 and self._cards != 0
        if on_one_card and "seed" in rule.wildcard_names and "gres" not in rule.resources:
            return min(self._jobs_per_gpu, len(self._seeds))
        return 1

    def group_seeds(self, rule: Any) -> None:
        """Queue a rule's jobs for several seeds as one Slurm job with one GPU."""
        # Snakemake adds up the numbers that a group's jobs ask for, and takes a text once.
        resources = rule.resources
        kind = as_typed(resources.get("gpu_model"))
        resources["gres"] = f"gpu:{kind}:1" if kind else "gpu:1"
        # One task runs on one node, without being told to.
        resources.update({"gpu": None, "gpu_model": None, "nodes": None})
        # Slurm's executor ignores this, and in a group Snakemake's default for it gives a warning.
        resources["disk_mb"] = None
        for name in ("slurm_account", "slurm_partition"):
            if (text := as_typed(resources.get(name))) and text.isdigit():
                resources[name] = text
        rule.group = lambda wildcards: self._group_of(rule.name, dict(wildcards.items()))

    def _group_of(self, rule: str, wildcards: dict[str, str]) -> str:
        # Only seeds are grouped, since one model's job may depend on another model's.
        seed = int(wildcards.pop("seed"))
        place = self._seeds.index(seed) if seed in self._seeds else 0
        parts = [rule, *(wildcards[key] for key in sorted(wildcards))]
        name = "_".join([*parts, str(place // self._jobs_per_gpu)]).replace("/", "_")
        # This cannot be set sooner: Snakemake replaces these settings after it reads the rules.
        settings = self._workflow.group_settings
        settings.group_components = {**settings.group_components, name: self._jobs_per_gpu}
        return name

    def allotment(self, resources: Any) -> dict[str, Any]:
        """Return the fields `gpus` and `sharing` of a job's `Allotment`."""
        gpus = resources.get("gpu", 0)
        if self._counts_places:
            gpus = math.ceil(gpus / self._jobs_per_gpu)
        by_gres = str(resources.get("gres", "")).startswith("gpu")
        sharing = {
            "jobs_per_gpu": self._jobs_per_gpu,
            "cards": self._cards or 0,
            "grouped": by_gres and self._jobs_per_gpu > 1,
        }
        return {"gpus": gpus or int(by_gres), "sharing": sharing}
