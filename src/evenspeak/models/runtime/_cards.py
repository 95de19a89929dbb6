"""Which GPUs are here or were granted, and which build of torch suits them. Imports no torch."""

import importlib.util
import os
import re
import runpy
import shlex
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evenspeak.errors import InputError

USE_THE_CPU = "To run on the CPU instead, set EVENSPEAK_DEVICE=cpu."
_BUILDS = "https://download.pytorch.org/whl"
# The oldest driver that runs each major version of CUDA.
_LEAST_DRIVER = {12: 525, 13: 580}
# Compute capabilities, as in torch.cuda.PYTORCH_RELEASES_CODE_CC: cu126 has code from Maxwell to
# Hopper, and the later builds from Turing on.
_MAXWELL, _TURING, _BLACKWELL = 5.0, 7.5, 10.0
_BEFORE_TURING = re.compile(r"(?<![a-z])(p100|v100|gp100|gv100|p40?|m[46]0|1080|titan.?[xv])(?!\d)")
_DEVICE_FILES = Path("/dev")


@dataclass(frozen=True)
class Card:
    """A GPU as its driver describes it. A fact that it does not give is None."""

    name: str
    driver: str | None = None
    memory_mb: float | None = None
    capability: float | None = None

    @property
    def is_before_turing(self) -> bool:
        if self.capability is None:
            return bool(_BEFORE_TURING.search(self.name.lower()))
        return self.capability < _TURING


@dataclass(frozen=True)
class Build:
    """An installed torch. `cuda` is None in a build for the CPU."""

    version: str
    cuda: str | None
    rocm: str | None = None

    @property
    def has_code_before_turing(self) -> bool:
        return bool(self.cuda) and tuple(map(int, str(self.cuda).split(".")[:2])) <= (12, 6)


def installed_build() -> Build | None:
    """Describe torch without the seconds that importing it takes."""
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        return None
    facts = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    return Build(facts["__version__"], facts["cuda"], facts.get("hip"))


def cpu_was_chosen() -> bool:
    """Say whether the user has told us to leave every GPU alone."""
    choice = os.environ.get("EVENSPEAK_DEVICE", "").strip().lower()
    if choice not in ("", "auto", "cpu"):
        raise InputError(
            f"EVENSPEAK_DEVICE is '{choice}'. Set it to cpu or auto, or unset it. "
            "CUDA_VISIBLE_DEVICES chooses among GPUs."
        )
    return choice == "cpu" or (cards_are_hidden() and not slurm_granted_a_card())


def cards_are_hidden() -> bool:
    # NoDevFiles is how Slurm hides them from a job that asked for none.
    return os.environ.get("CUDA_VISIBLE_DEVICES", "0").strip() in ("", "-1", "NoDevFiles")


def slurm_granted_a_card() -> bool:
    # Snakemake's executor strips SLURM_JOB_GPUS before it starts a step. The first two hold the
    # numbers of cards, so 0 is one. The last is a count.
    numbers = (os.environ.get(name) for name in ("SLURM_STEP_GPUS", "SLURM_JOB_GPUS"))
    return any(numbers) or os.environ.get("SLURM_GPUS_ON_NODE", "0") not in ("", "0")


def _number(text: str) -> float | None:
    found = re.match(r"\d+(\.\d+)?", text)
    return float(found[0]) if found else None


def _ask_the_driver(fields: str) -> list[Card]:
    command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader,nounits"]
    try:
        said = subprocess.run(command, capture_output=True, text=True, timeout=15, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    rows = ([*map(str.strip, line.split(",")), "", "", ""] for line in said.stdout.splitlines())
    return [Card(r[0], r[1] or None, _number(r[2]), _number(r[3])) for r in rows if r[0]]


def present_cards() -> list[Card]:
    """Return the NVIDIA cards that this process may open, whatever torch makes of them."""
    fields = "name,driver_version,memory.total"
    # An old driver refuses the whole query if it is asked for the capability.
    cards = _ask_the_driver(f"{fields},compute_cap") or _ask_the_driver(fields)
    if not cards:
        # nvidia-smi fails after a driver's upgrade, until a restart. The cards are still there.
        for file in _DEVICE_FILES.glob("nvidia[0-9]*"):
            # Slurm leaves other jobs' cards in sight, and forbids opening them.
            with suppress(OSError):
                os.close(os.open(file, os.O_RDONLY | os.O_NONBLOCK))
                cards.append(Card(f"GPU at {file}"))
    return cards


def _install(build: str, installed: Build) -> str:
    pip = f"{shlex.quote(sys.executable)} -m pip install"
    # With the suffix, pip replaces another build of the same version.
    wanted = f"torch=={installed.version.partition('+')[0]}+{build}"
    return (
        f"Install torch's {build} build:\n  {pip} {wanted} --index-url {_BUILDS}/{build}\n"
        f"In a checkout, `make install TORCH={build}` does the same."
    )


def mend(card: Card | None, installed: Build) -> str:
    """Return what lets torch use a card. `card` is None if nothing is known of it."""
    card = card or Card("GPU")
    driver, capability = _number(card.driver or ""), card.capability or _TURING
    cuda = int(_number(installed.cuda or "") or 0)
    least = _LEAST_DRIVER[13 if capability >= _BLACKWELL else 12]
    if capability < _MAXWELL:
        return f"No build of torch has code for the {card.name}. Use a newer card."
    if driver and driver < least:
        return f"Have the NVIDIA driver updated from {card.driver} to {least} or later."
    # Where the driver is unknown, cu126 is the build that asks least of it.
    suits_13 = not card.is_before_turing and driver and driver >= _LEAST_DRIVER[13]
    if not suits_13 and installed.cuda != "12.6":
        return _install("cu126", installed)
    if suits_13 and (not cuda or (cuda < 13 and capability >= _BLACKWELL)):
        return _install("cu130", installed)
    return (
        "Check that `nvidia-smi` lists the card, that CUDA_VISIBLE_DEVICES names it, and that no "
        "other process holds it. A driver that was just updated needs a restart."
    )
