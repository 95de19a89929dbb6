"""What `--sdm conda` is given. docs/cluster.md says what was tried with conda itself."""

import subprocess
import sys

from tests.workflow.projects import copy_project

STAGE = """
from pathlib import Path
from evenspeak.pipeline.conda import stage_environment
print(stage_environment(Path("staged")), end="")
"""


def python(code, search_path, folder):
    command, env = [sys.executable, "-S", "-c", code], {"PYTHONPATH": str(search_path)}
    return subprocess.check_output(command, cwd=folder, env=env, text=True)


def test_what_snakemake_hashes_changes_with_the_pins_and_not_with_the_code(tmp_path):
    project = copy_project(tmp_path)

    def hashed():
        staged = project / python(STAGE, project / "src", project)
        return [(staged / f"evenspeak.{kind}").read_text() for kind in ("yaml", "post-deploy.sh")]

    first = hashed()
    (project / "src" / "evenspeak" / "new.py").write_text("")
    assert hashed() == first
    with (project / "envs" / "requirements.txt").open("a") as pins:
        pins.write("another==1.0\n")
    assert hashed() != first


def test_jobs_find_this_package_and_none_of_its_neighbours(tmp_path):
    project = copy_project(tmp_path)
    (project / "src" / "neighbour.py").write_text("")
    code = project / python(STAGE, project / "src", project) / "code"

    assert [path.name for path in code.iterdir()] == ["evenspeak"]
    found = python("from evenspeak.bundle import bundled; print(bundled(), end='')", code, project)
    assert found == str(project)
