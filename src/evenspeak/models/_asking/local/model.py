"""A folder or a Hugging Face name, as a model. Its weights load only if a reply is missing."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from evenspeak.errors import InputError
from evenspeak.io.checksum import sha256_of
from evenspeak.models._asking.interface import Reply, Request, digest
from evenspeak.models.runtime._installed import require

if TYPE_CHECKING:
    from evenspeak.models._asking.local.writer import Writer

# Cards, figures and results, which may lie beside a model and are no part of it.
_NOT_THE_MODEL = {".md", ".html", ".png", ".pdf", ".csv", ".parquet", ".jsonl", ".log"}


def _contents(folder: Path) -> dict[str, str]:
    if not (folder / "config.json").is_file():
        raise InputError(
            f"{folder} holds no model: it has no config.json. Give the folder that has it, such as "
            "results/STUDY/models/MODEL/seed0."
        )
    return {
        path.name: sha256_of(path)
        for path in folder.iterdir()
        if path.is_file() and path.suffix not in _NOT_THE_MODEL and not path.name.startswith(".")
    }


def _commit(name: str | Path) -> str:
    """Return the revision that the name stands for now; offline, the one in the cache."""
    from huggingface_hub import hf_hub_download

    from evenspeak.models.hub.loading import explain_loading

    try:
        with explain_loading(name):
            return Path(hf_hub_download(str(name), "config.json")).parent.name
    except InputError as error:
        raise InputError(f"{error} For a model on a server, add --url.") from error


class LocalModel:
    def __init__(self, source: str | Path, version: str | None, trust_remote_code: bool) -> None:
        folder = Path(source).expanduser()
        if folder.is_file():
            raise InputError(
                f"{source} is a file. Give the model's folder; or for a GGUF file, serve it with "
                "llama.cpp and give the server's address with --url."
            )
        require("torch", f"Running {source} here", "For a model on a server, add --url.")
        self.name, self._trusted = str(source), trust_remote_code
        self._source = folder if folder.is_dir() else source
        weights = _contents(folder) if folder.is_dir() else [self.name, _commit(source)]
        self.identity = digest("local", weights, version)

    @cached_property
    def _writer(self) -> "Writer":
        from evenspeak.models._asking.local.writer import Writer

        return Writer(self._source, self._trusted)

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        return self._writer.answer(requests)
