"""Copies of the project, whose source and profiles a test may edit."""

import shutil

from tests.studies import PROJECT

_PARTS = ("config", "envs", "profiles", "resources", "src", "workflow")


def copy_project(folder):
    ignore = shutil.ignore_patterns("__pycache__", "downloads", "*.egg-info")
    for part in _PARTS:
        shutil.copytree(PROJECT / part, folder / part, ignore=ignore)
    for file in ("Snakefile", "slurm"):
        shutil.copy2(PROJECT / file, folder / file, follow_symlinks=False)
    return folder


def describe_cluster(project, **settings):
    """Fill in the Slurm profile's blanks, as docs/cluster.md asks."""
    profile = project / "profiles" / "slurm" / "config.yaml"
    text = profile.read_text()
    for key, value in settings.items():
        assert text.count(f"{key}: null") == 1
        text = text.replace(f"{key}: null", f"{key}: {value}")
    profile.write_text(text)
