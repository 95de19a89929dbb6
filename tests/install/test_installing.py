"""The package, installed away from the checkout, carries a workflow that runs."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.studies import PROJECT, tiny_config, write_study

pytestmark = [pytest.mark.install, pytest.mark.xdist_group("install")]


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command,
        cwd=cwd,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert done.returncode == 0, done.stdout[-6000:]
    return done.stdout


def installed(requirement, folder):
    """Install into a new environment, and return its `evenspeak`.

    It borrows this environment's libraries, to spare a download of torch. A folder that a .pth
    file names is not itself searched for .pth files, so the editable checkout stays out of sight.
    """
    venv.create(folder, symlinks=True)
    libraries = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
    Path(libraries, "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = folder / "bin/python"
    flags = ("--no-deps", "--no-build-isolation", "--ignore-installed")
    run(python, "-m", "pip", "install", *flags, requirement, cwd=folder)
    where = run(python, "-c", "import evenspeak.bundle as b; print(b.bundled())", cwd=folder)
    assert Path(where.strip()).is_relative_to(folder)
    return folder / "bin/evenspeak"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    flags = ("--no-deps", "--no-build-isolation")
    run(sys.executable, "-m", "pip", "wheel", *flags, PROJECT, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_no_results_or_downloads(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert "evenspeak/_bundle/profiles/slurm/config.yaml" in names
    unwanted = {"results", "downloads", "__pycache__", ".snakemake"}
    assert [name for name in names if unwanted & set(Path(name).parts)] == []


def test_a_study_runs_from_the_wheel(wheel, tmp_path):
    evenspeak = installed(wheel, tmp_path / "environment")
    models = {"baseline": {}, "all": {"cda": True, "positive": True, "control": True}}
    work = write_study(tmp_path / "my work", tiny_config(models=models))
    run(evenspeak, "run", "study.yaml", cwd=work)
    made = [*(f"figures/figure{number}.png" for number in range(1, 6)), "report.html"]
    assert [name for name in made if not (work / "results/tiny" / name).is_file()] == []


def test_the_demo_starts_from_a_git_url(tmp_path):
    if not (shutil.which("git") and (PROJECT / ".git").exists()):
        pytest.skip("this needs git, and a git checkout")
    evenspeak = installed(f"git+{PROJECT.as_uri()}", tmp_path / "environment")
    assert "results/demo/figures/figure5.png" in run(evenspeak, "run", "demo", "-n", cwd=tmp_path)
    table = "results/demo/dialogues/corpus.parquet"
    assert "profiles/default" in run(evenspeak, "run", "demo", "--", table, cwd=tmp_path)
    assert (tmp_path / table).is_file()
    assert "study.yaml" in run(evenspeak, "init", cwd=tmp_path)
