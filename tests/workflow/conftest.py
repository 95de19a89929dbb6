from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.studies import snakemake, write_study
from tests.workflow.projects import copy_project


@dataclass(frozen=True)
class FinishedStudy:
    """A copy of the project, the working folder of its study, and what the run printed."""

    project: Path
    folder: Path
    output: str

    @property
    def results(self):
        return self.folder / "results" / "tiny"


@pytest.fixture(scope="session")
def finished_study(tmp_path_factory):
    """One real run of all seven models on `tiny_config()`. Leave both folders as you found them."""
    project = copy_project(tmp_path_factory.mktemp("project"))
    folder = write_study(tmp_path_factory.mktemp("study"))
    return FinishedStudy(project, folder, snakemake(folder, project=project).stdout)


@pytest.fixture(scope="session")
def whole_plan(finished_study):
    """What a dry run prints when it is to make that study again."""
    arguments = ["--dry-run", "--forceall"]
    return snakemake(finished_study.folder, *arguments, project=finished_study.project).stdout
