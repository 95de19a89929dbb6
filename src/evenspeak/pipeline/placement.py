"""Choose where a rule runs on a cluster: on the login node, or in a CPU or GPU partition."""

from collections.abc import Callable, Sequence
from typing import Any

from evenspeak.pipeline._cluster.sharing import GpuSharing
from evenspeak.pipeline._cluster.slurm import as_typed, limit
from evenspeak.pipeline.resources import growing

_DEFAULT_MINUTES = 120
# Default resources in profiles/slurm that are ours, not the executor's.
_SITE_SETTINGS = ("cpu_partition", "gpu_partition", "gpu_type")


def _may_exceed(resource: Any, amount: int) -> bool:
    return bool(resource.is_evaluable() or (resource.value or 0) > amount)


def is_small(rule: Any) -> bool:
    """Say whether a rule asks for no GPU, no time and one thread, and so can skip the queue."""
    limits = {"gpu": 0, "runtime": 0, "_cores": 1}
    return not any(_may_exceed(rule.resources.get(name), most) for name, most in limits.items())


def place(rule: Any) -> None:
    """Give a queued rule its partition and GPU type, and more memory and time at each retry."""
    resources = rule.resources
    site = {name: as_typed(resources.get(name)) for name in _SITE_SETTINGS}
    resources.update(dict.fromkeys(site))
    if is_small(rule):
        return
    kind = "gpu" if _may_exceed(resources.get("gpu"), 0) else "cpu"
    resources.setdefault("slurm_partition", site[f"{kind}_partition"])
    if kind == "gpu":
        # The executor asks for a GPU for any job with a `gpu_model`, so no default may set it.
        resources.setdefault("gpu_model", site["gpu_type"])
    resources.setdefault("runtime", _DEFAULT_MINUTES)
    for name in ("mem_mb", "runtime"):
        asked = resources.get(name)
        if not asked.is_evaluable() and asked.value:
            resources[name] = growing(asked.value)


def _within_limit(asked: Any, partition: str | None, jobs: int) -> Callable[..., Any]:
    """Cap a resource at what the partition allows. Slurm would refuse more, or never start it."""

    # Snakemake passes a function the arguments that it names, and `asked` may need any of them.
    def capped(
        wildcards: Any, input: Any, attempt: int, threads: int, rulename: str, async_run: Any
    ) -> Any:
        facts = {"input": input, "attempt": attempt, "threads": threads, "rulename": rulename}
        amount = asked.evaluate(wildcards, async_run=async_run, **facts).value
        most = limit(asked.name, partition)
        if most and asked.name == "mem_mb":
            most //= jobs  # A group asks for the sum of its jobs' memory.
        return min(amount, most) if most and isinstance(amount, int) else amount

    return capped


def _fit_to_site(workflow: Any, rules: Sequence[Any], sharing: GpuSharing) -> None:
    """Place every rule, within its partition's limits, and let jobs share their GPUs."""
    # A dry run has no number of nodes, and nor has a job once it runs. Both have the profile.
    has_profile = any("gpu_type" in rule.resources for rule in rules)
    on_cluster = has_profile or workflow.resource_settings.nodes is not None
    for rule in rules:
        place(rule)
        if not on_cluster or is_small(rule):
            continue
        together, resources = sharing.group_size(rule), rule.resources
        partition = as_typed(resources.get("slurm_partition"))
        for name in ("mem_mb", "runtime"):
            # A job that has started need not ask Slurm again.
            if name in resources and workflow.is_main_process:
                resources[name] = _within_limit(resources[name], partition, together)
        if together > 1:
            sharing.group_seeds(rule)
    if not on_cluster:
        sharing.count_places(rules)
