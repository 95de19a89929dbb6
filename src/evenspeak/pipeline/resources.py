"""What a training or generation job asks Snakemake for, and what it may then use."""

from collections.abc import Callable, Mapping
from typing import Any

from evenspeak.models.runtime.cores import usable_cores
from evenspeak.pipeline._cluster.sharing import GpuSharing


def growing(first: int) -> Callable[..., int]:
    """Return a resource that grows by 50% at each retry."""
    return lambda wildcards, attempt: round(first * 1.5 ** (attempt - 1))


class GpuJob:
    """The `resources` of one kind of job in the config."""

    def __init__(
        self,
        resources: Mapping[str, Any],
        kind: str,
        local_cores: Callable[[], int | None],
        sharing: GpuSharing | None = None,
    ) -> None:
        self._asked, self._local_cores = resources[kind], local_cores
        self._sharing = sharing
        self._checkpoint_minutes = resources["checkpoint_minutes"]
        self.resources = {
            # Only training can use more than one card.
            "gpu": min(self._asked["gpu"], 1) if kind == "generate" else self._asked["gpu"],
            "mem_mb": growing(self._asked["mem_mb"]),
            "runtime": growing(self._asked["runtime"]),
        }

    def threads(self, wildcards: object) -> int:
        """Return how many of `--cores` to reserve.

        Snakemake accepts `--cores 8` on a machine with two. A job then reserves four for each of
        its threads, so that no more jobs run at once than with `--cores 2`.
        """
        promised = max(1, (self._local_cores() or 1) / usable_cores())
        return int(self._asked["threads"] * promised)

    def allotment(self, wildcards: object, threads: int, resources: Any) -> dict[str, Any]:
        """Return the fields of the job's `Allotment`: what it may use once it has started."""
        return {
            "threads": min(threads, self._asked["threads"]),
            "gpus": resources.get("gpu", 0),
            "checkpoint_minutes": self._checkpoint_minutes,
            **(self._sharing.allotment(resources) if self._sharing else {}),
        }
