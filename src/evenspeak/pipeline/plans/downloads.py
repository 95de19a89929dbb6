"""Which of a study's downloads the workflow has to fetch or check."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evenspeak.pipeline.study import Study


def missing_downloads(study: Study) -> dict[str, dict[str, Any]]:
    """Return the config of each download that is not in place, by its file name."""
    paths = {name: Path(study.download_path(name)) for name in study.config["downloads"]}
    return {
        path.name: study.config["downloads"][name]
        for name, path in paths.items()
        if not path.exists()
    }


def downloads_read_whole(study: Study) -> list[str]:
    """Return the names of the downloads that the study reads without unpacking a member."""
    config = study.config
    used = [*study.corpus_sources, *study._test_sources]
    used += [config["positive"]["path"], config["base_model"]["path"]]
    return [name for name in config["downloads"] if f"download:{name}" in used]


def one_of(names: Iterable[str]) -> str:
    """Return a wildcard constraint that matches just these names, and nothing if there are none."""
    return "|".join(map(re.escape, names)) or "(?!)"
