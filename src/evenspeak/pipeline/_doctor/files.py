"""Check each file that a study reads: that it is here, or that its address answers."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from evenspeak.errors import InputError
from evenspeak.io.checksum import sha256_of
from evenspeak.io.download import _NETWORK_FAULTS, Patience, _cause, _open
from evenspeak.pipeline._doctor.findings import Finding, fault_of, size_of
from evenspeak.pipeline.plans._datasets import DatasetPlan
from evenspeak.pipeline.plans.translation import TranslationPlan
from evenspeak.pipeline.study import Study
from evenspeak.text.lexicon_files import load_lexicon
from evenspeak.text.swapping.dictionary import read_dictionary


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _downloads_used(study: Study) -> dict[str, dict[str, Any]]:
    """Return the config of each download that the default target reads, by where it lands."""
    references = (text for text in _texts(study.config) if text.startswith("download:"))
    named = {text.removeprefix("download:").partition("/")[0] for text in references}
    used = {study.download_path(n): d for n, d in study.config["downloads"].items() if n in named}
    pairs = study.config["translation"]["corpus"]
    if not (study.corpus_sources or pairs["path"]):
        used[TranslationPlan(study).archive] = pairs
    return used


def _in_place(path: Path, sha256: str | None = None) -> Finding:
    if not os.access(path, os.R_OK):
        return Finding("file", "fault", f"You may not read {path}.", "Change its permissions.")
    if path.is_dir():
        return Finding("file", "ok", f"{path} is here.")
    if not path.stat().st_size:
        return Finding(
            "file", "fault", f"{path} is empty.", "Delete it, or put the whole file there."
        )
    if sha256 and (found := sha256_of(path)) != sha256.lower():
        text = f"{path} has the SHA-256 {found}, and the config expects {sha256}."
        return Finding("file", "warning", text, "Delete it to have it downloaded.")
    checked = ", with the right checksum" if sha256 else ""
    return Finding("file", "ok", f"{path} is here ({size_of(path.stat().st_size)}){checked}.")


def _out_of_reach(text: str, remedy: str) -> Finding:
    if os.environ.get("SLURM_JOB_ID"):
        # Compute nodes are often offline, and the doctor sends people to one to time its GPU.
        remedy = f"With `--profile slurm` the login node fetches it. For a run here: {remedy}"
        return Finding("file", "warning", text, remedy)
    return Finding("file", "fault", text, remedy)


def _download(path: Path, entry: dict[str, Any]) -> tuple[Finding, int]:
    if path.exists():
        return _in_place(path, entry["sha256"]), 0
    remedy = f"Fetch it another way, and put it at {path.absolute()}. Or set HTTPS_PROXY."
    try:
        # The request that the download itself sends. Only the headers are read.
        with _open(entry["url"], 0, Patience().silence_seconds) as response:
            response.raise_for_status()
            length, kind = (response.headers.get(f"Content-{k}", "") for k in ("Length", "Type"))
    except _NETWORK_FAULTS as error:
        return _out_of_reach(f"{entry['url']} fails: {_cause(error)}.", remedy), 0
    if kind.startswith("text/html"):
        text = f"{entry['url']} answers with a web page, as a proxy or a sign-in form does."
        return Finding("file", "warning", text, remedy), 0
    size = int(length) if length.isdigit() else 0
    text = f"{entry['url']} answers{f', with {size_of(size)}' if size else ''}."
    return Finding("file", "ok", text), size


def cached_hub_model(name: str) -> Path | None:
    """Return the folder of a Hugging Face model that needs no download."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:
        return None
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and weight_files(folder) else None


def weight_files(folder: Path) -> list[Path]:
    return list(folder.glob("*.safetensors")) or list(folder.glob("pytorch_model*.bin"))


def _hub_model(key: str, name: str) -> tuple[Finding, int]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    if folder := cached_hub_model(name):
        return Finding("file", "ok", f"The model {name} is in {folder}."), 0
    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=Patience().silence_seconds)
    except Exception as error:  # The hub's client raises many kinds, its HTTP library's included.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        remedy = f"Check `{key}`, run `hf auth login` for a gated model, or name a folder."
        return _out_of_reach(f"The model {name} cannot be fetched: {cause}.", remedy), 0
    return Finding("file", "ok", f"Hugging Face has the model {name}."), 0


def _own_files(study: Study) -> list[Path]:
    config, base = study.config, study.config["base_model"]
    named = [*study.corpus_sources, *study._test_sources, config["positive"]["path"]]
    named += [config["swap_dictionary"], config["word_list"]]
    named += [base["path"] if base["kind"] == "parlai" else None]
    named += [source for source in study.lexicons.values() if Path(source).expanduser().is_file()]
    own = [name for name in named if name and not name.startswith("download:")]
    here = [name for name in own if name.startswith("package:") or Path(name).expanduser().exists()]
    return [Path(study.source(name)) for name in dict.fromkeys(here)]


def _word_list_faults(study: Study) -> Iterator[Finding]:
    """Read each lexicon and the swap dictionary as their jobs will, if they are here."""
    plan = DatasetPlan(study)
    readers: list[tuple[str, Callable[[Path], object]]]
    readers = [(file, read_dictionary) for file in plan.dictionary]
    for name in study.lexicons:
        rows = plan.lexicon_rows(SimpleNamespace(name=name))
        readers.append((study.lexicon_source(name), partial(load_lexicon, rows=rows)))
    for file, read in readers:
        try:
            if Path(file).exists():
                read(Path(file))
        except (InputError, OSError) as error:
            yield fault_of("file", error, "Mend it, or name another.")


def check_files(study: Study) -> tuple[list[Finding], int]:
    """Return a finding for each file, and the bytes that are still to be downloaded."""
    base, downloads = study.config["base_model"], _downloads_used(study)
    with ThreadPoolExecutor() as pool:
        asked = [pool.submit(_download, Path(file), entry) for file, entry in downloads.items()]
        is_fetched = base["kind"] == "huggingface" and not study._is_served
        if is_fetched and not Path(study.path("base_model")).is_dir():
            asked.append(pool.submit(_hub_model, "base_model.path", base["path"]))
        # The study needs this one only after all its training.
        if classifier := study.config["evaluation"]["offensiveness"]["model"]:
            asked.append(pool.submit(_hub_model, "evaluation.offensiveness.model", classifier))
        answers = [future.result() for future in asked]
    findings = [*map(_in_place, _own_files(study)), *(finding for finding, _ in answers)]
    findings += dict.fromkeys(_word_list_faults(study))
    return findings, sum(size for _, size in answers)
