"""Whether the disk and the memory have room for a study's models."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from evenspeak.pipeline._doctor.findings import Finding, size_of
from evenspeak.pipeline.study import Study

PAPER_PARAMETERS = 87_508_992
# Bytes for each parameter. A snapshot holds the weights, the best weights and Adam's two moments.
# Two snapshots are kept while a third is written. In memory there are the gradients as well.
_CHECKPOINT, _SNAPSHOTS, _IN_MEMORY = 4, 3 * 16, 20
# Python, torch and a pass's activations.
_PROCESS_BYTES = 1e9
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def count_parameters(study: Study) -> int | None:
    """Estimate the model's. A ParlAI model is taken for the paper's until it is converted."""
    base = study.config["base_model"]
    if base["kind"] == "scratch":
        shape = base["architecture"]
        width, feed_forward = shape["width"], 2 * shape["feed_forward"]
        encoder = shape["encoder_layers"] * (4 * width + feed_forward)
        decoder = shape["decoder_layers"] * (8 * width + feed_forward)
        return int(width * (shape["vocabulary"] + 2 * shape["positions"] + encoder + decoder))
    with suppress(OSError, ValueError, KeyError):
        record = Path(study.path("base_model/evenspeak.json"))
        return int(json.loads(record.read_bytes())["parameters"])
    return PAPER_PARAMETERS if base["kind"] == "parlai" else None


def _nearest(path: Path) -> Path:
    return next(folder for folder in path.absolute().joinpath("_").parents if folder.exists())


def check_disk(
    study: Study, parameters: int | None, models: int, downloads: int | None
) -> Iterator[Finding]:
    """Check for room for more `models`. `downloads` is the bytes to fetch, or None."""
    results, landing = (
        _nearest(Path(p)) for p in (study.path(""), study.config["download_folder"])
    )
    folders = {results: "Run the study from another folder."}
    if downloads is not None:
        folders.setdefault(landing, "Set `download_folder` to another.")
    for folder, remedy in folders.items():
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            yield Finding("disk", "fault", f"You cannot write in {folder}.", remedy)
            return
    kept = _CHECKPOINT * (parameters or 0) * models
    if downloads and landing.stat().st_dev == results.stat().st_dev:
        kept += downloads
    elif downloads and downloads > (free := shutil.disk_usage(landing).free):
        text = f"{landing} has {size_of(free)} free, and the downloads take {size_of(downloads)}."
        yield Finding("disk", "fault", text, "Free some room, or set `download_folder`.")
    snapshots = _SNAPSHOTS * (parameters or 0) * bool(models)
    free = shutil.disk_usage(results).free
    text = f"{results} has {size_of(free)} free."
    if kept:
        text += (
            f" The models{' and downloads' * bool(downloads)} take about {size_of(kept)}, and "
            f"each training {size_of(snapshots)} more while it runs."
        )
    if free >= kept + snapshots:
        yield Finding("disk", "ok", text)
    else:
        remedy = "Free some room, or make results/ a link to a larger disk."
        yield Finding("disk", "fault" if free < kept else "warning", text, remedy)


def check_leftovers(study: Study) -> Iterator[Finding]:
    """Name the unfinished work that takes up much of the disk."""
    size = 0
    for file in Path(study.path("")).glob("**/usage/**/*.unfinished/**/*"):
        with suppress(OSError):  # A running job may delete it first.
            size += file.stat().st_size
    if size >= 1e9:
        text = f"Unfinished jobs hold {size_of(size)} in {study.path('usage')}."
        remedy = (
            "Run the study to finish them, or delete the *.unfinished folders that it has dropped."
        )
        yield Finding("disk", "warning", text, remedy)


def training_bytes(parameters: int) -> float:
    return _PROCESS_BYTES + _IN_MEMORY * parameters


def check_memory(parameters: int | None, on_cpu: bool) -> Finding:
    """Compare this machine's memory with what one training takes."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(_CONTAINER_LIMIT.read_text()))
    text = f"This machine has {size_of(total)}."
    if parameters is None:
        return Finding("memory", "ok", text)
    text += f" A training takes about {size_of(needed := training_bytes(parameters))}."
    if total >= needed:
        return Finding("memory", "ok", text)
    is_hopeless = total < parameters * (_IN_MEMORY if on_cpu else _CHECKPOINT)
    remedy = "Use a larger machine or a smaller model. A Hugging Face one can take `lora_rank`."
    return Finding("memory", "fault" if is_hopeless else "warning", text, remedy)
