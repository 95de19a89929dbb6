"""The workflow as a module of another, which is how Snakemake's catalogue deploys it."""

import os
import shutil
import subprocess

import yaml

from tests.studies import PROJECT, snakemake, tiny_config, write_study

SNAKEFILE = """
shell.prefix("set -eu; GREETING=hello; ")

rule mine:
    input: "moved/tiny/lexicons/core.tsv"
    output: "mine.txt"
    shell: "echo $GREETING > {output}; head -n 1 {input} >> {output}"

module evenspeak:
    snakefile: %s
    config: config["evenspeak"]
    %s

use rule * from evenspeak as evenspeak_*

assert rules.mine.rule.conda_env is None and rules.evenspeak_lexicon.rule.conda_env
assert rules.evenspeak_smoke_finetune.output.checkpoint.startswith("moved/tiny-smoke/")
assert all(str(file).startswith("moved/tiny/") for file in rules.evenspeak_all.input)
"""


def run_as_module(folder, source, setting, **options):
    write_study(folder, {"evenspeak": tiny_config()})
    (folder / "Snakefile").write_text(SNAKEFILE % (source, setting))
    return snakemake(folder, "mine", project=folder, **options)


def tagged_repository(folder):
    """Return a module's source as snakedeploy writes it, which is no folder that holds our code."""
    (folder / "workflow").mkdir(parents=True)
    shutil.copy(PROJECT / "workflow/Snakefile", folder / "workflow")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    alone = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for command in ("init --quiet", "add .", "commit --quiet --message=Release", "tag v1"):
        subprocess.run([*git, *command.split()], cwd=folder, env=alone, check=True)
    return f"gitfile({str(folder)!r}, path='workflow/Snakefile', tag='v1')"


def test_another_workflow_uses_our_rules_and_keeps_its_own_settings(tmp_path):
    source = tagged_repository(tmp_path / "repository")
    run_as_module(tmp_path, source, 'replace_prefix: {"results/": "moved/"}')
    assert (tmp_path / "mine.txt").read_text() == "hello\nword\tgender\n"
    assert not (tmp_path / "results").exists()


def test_a_prefix_is_refused_with_what_to_use_instead(tmp_path):
    done = run_as_module(tmp_path, repr(str(PROJECT / "Snakefile")), 'prefix: "moved"', check=False)
    assert done.returncode != 0
    assert "Move its results with `replace_prefix" in done.stdout


def test_the_catalogues_flags_are_snakemakes_and_compare_large_files_by_content():
    from snakemake.cli import get_argument_parser

    usage = yaml.safe_load((PROJECT / ".snakemake-workflow-catalog.yml").read_text())["usage"]
    flags = get_argument_parser().parse_args(usage["mandatory-flags"]["flags"].split())
    assert flags.max_checksum_file_size == 10**12
    assert usage["software-stack-deployment"]["conda"] and usage["report"]
