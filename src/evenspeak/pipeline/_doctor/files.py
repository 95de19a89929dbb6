"""Check each file that a study reads: that it is here, or that its address answers."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from evenspeak.io.checksum import sha256_of
from evenspeak.io.download import _NETWORK_FAULTS, Patience, _cause, _open
from evenspeak.pipeline._doctor.findings import Finding, size_of
from evenspeak.pipeline.study import Study


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _downloads_used(study: Study) -> list[str]:
    references = (text for text in _texts(study.config) if text.startswith("download:"))
    named = {text.removeprefix("download:").partition("/")[0] for text in references}
    return [name for name in study.config["downloads"] if name in named]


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


def _download(study: Study, name: str) -> tuple[Finding, int]:
    entry, path = study.config["downloads"][name], Path(study.download_path(name))
    if path.exists():
        return _in_place(path, entry["sha256"]), 0
    try:
        # The request that the download itself sends. Only the headers are read.
        with _open(entry["url"], 0, Patience().silence_seconds) as response:
            response.raise_for_status()
            length = response.headers.get("Content-Length", "")
    except _NETWORK_FAULTS as error:
        remedy = f"Fetch it another way, and put it at {path.absolute()}. Or set HTTPS_PROXY."
        return Finding("file", "fault", f"{entry['url']} fails: {_cause(error)}.", remedy), 0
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


def _hub_model(name: str) -> tuple[Finding, int]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    if folder := cached_hub_model(name):
        return Finding("file", "ok", f"The model {name} is in {folder}."), 0
    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=Patience().silence_seconds)
    except Exception as error:  # The hub's client raises many kinds, its HTTP library's included.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        remedy = "Check `base_model.path`, run `hf auth login` for a gated model, or name a folder."
        return Finding("file", "fault", f"The model {name} cannot be fetched: {cause}.", remedy), 0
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


def check_files(study: Study) -> tuple[list[Finding], int]:
    """Return a finding for each file, and the bytes that are still to be downloaded."""
    base = study.config["base_model"]
    with ThreadPoolExecutor() as pool:
        asked = [pool.submit(_download, study, name) for name in _downloads_used(study)]
        if base["kind"] == "huggingface" and not Path(study.path("base_model")).is_dir():
            asked.append(pool.submit(_hub_model, base["path"]))
        answers = [future.result() for future in asked]
    findings = [*map(_in_place, _own_files(study)), *(finding for finding, _ in answers)]
    return findings, sum(size for _, size in answers)
