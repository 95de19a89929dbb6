"""The package works away from the checkout: in full with its workflow, or as the light install."""

import json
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

from tests.chat_server import serving_chat
from tests.checks.planted import Planted
from tests.studies import PROJECT, tiny_config, write_study

pytestmark = [pytest.mark.install, pytest.mark.xdist_group("install")]


def run(*command, cwd, status=0):
    unset = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    done = subprocess.run(
        command,
        cwd=cwd,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert done.returncode == status, done.stdout[-6000:]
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


def test_the_light_install_runs_its_five_commands_in_under_400_mb(wheel, tmp_path):
    """As docs/chat-models.md gives it, in an environment that borrows nothing."""
    folder, pins = tmp_path / "light", PROJECT / "envs/light-requirements.txt"
    venv.create(folder, symlinks=True, with_pip=True)
    pip = (folder / "bin/python", "-m", "pip")
    run(*pip, "install", "--no-deps", "--no-compile", "-r", pins, wheel, cwd=tmp_path)
    unmet = run(*pip, "check", cwd=tmp_path, status=1).splitlines()
    assert [line for line in unmet if not line.startswith("evenspeak ")] == []
    assert {"torch,", "snakemake,"} <= {line.split()[3] for line in unmet}

    def evenspeak(command, status=0):
        return run(folder / "bin/evenspeak", *command.split(), cwd=tmp_path, status=status)

    (tmp_path / "chats.csv").write_text("text\nHe lost his hat.\nMy aunt is late.\n")
    (tmp_path / "replies.csv").write_text("label,reply\nHe left,He left\nShe came,It came\n")
    assert '"male_words": 2' in evenspeak("audit chats.csv --json")
    assert "She lost her hat." in evenspeak("swap chats.csv --names")
    evenspeak("balance chats.csv -o even.csv")
    assert "My uncle is late." in (tmp_path / "even.csv").read_text()
    assert '"f1": 75.0' in evenspeak("score replies.csv --json")
    with serving_chat(Planted(gap=80)) as server:
        evenspeak(f"check m --url {server.url} --samples 1 --gate -o out", status=3)
    figures = json.loads((tmp_path / "out/check.json").read_text())
    assert list(figures) == ["roles", "pairs", "fidelity"]
    assert figures["roles"]["gap"] == pytest.approx(80, abs=20)
    assert "<svg" in (tmp_path / "out/report.html").read_text()

    for command in ("run demo", "check ./model", "chat model", "audit chats.csv --plot"):
        assert evenspeak(command, status=1).count(" -m pip install .\n") == 1
    # On disk, and after use, since Python has now compiled what these commands import.
    assert sum(path.lstat().st_blocks * 512 for path in folder.rglob("*")) < 400e6
