"""How a rule's files and settings reach its script, tried in Snakemake itself."""

import ast
import json
import shlex
from pathlib import Path

import pytest

from tests.studies import PROJECT, planned_jobs, snakemake, tiny_config, write_study

SCRIPT = """
import json
from pathlib import Path
from evenspeak.pipeline.job import run_job

def main(source: Path, absent: Path | None, said: Path, name: str, text: str, low: int, high: int,
         table: dict[str, str], threads: int) -> None:
    said.write_text(json.dumps([str(source), absent, name, text, low, high, table, threads]))

run_job(main)
"""
SNAKEFILE = """
import os
from evenspeak.pipeline._arguments import RUN_SCRIPT, arguments
from evenspeak.pipeline.environment import job_environment
os.environ.update(job_environment(os.environ))

rule say:
    input: script="say.py", source="it's here.txt", absent=[], unused="say.py"
    output: said="{name}.json"
    log: "{name}.log"
    threads: 2
    params: **arguments(**config)
    shell: RUN_SCRIPT
"""
ODD = "-x $(echo no) `echo no` {name} 'a' \"b\"; c"


def test_settings_arrive_as_typed_and_rerun_the_job_even_if_two_only_change_places(tmp_path):
    for name, text in {"say.py": SCRIPT, "Snakefile": SNAKEFILE, "it's here.txt": ""}.items():
        (tmp_path / name).write_text(text)

    def settings(low, high):
        values = {"text": ODD, "low": low, "high": high, "table": {"key": ODD}}
        (tmp_path / "settings.json").write_text(json.dumps(values))
        return {"project": tmp_path, "config": "settings.json"}

    snakemake(tmp_path, "one.json", **settings(1, 2))
    said = json.loads((tmp_path / "one.json").read_text())
    assert said == ["it's here.txt", None, "one", ODD, 1, 2, {"key": ODD}, 2]
    assert planned_jobs(tmp_path, "one.json", "--cores", "1", **settings(1, 2)) == set()
    assert planned_jobs(tmp_path, "one.json", **settings(2, 1)) == {("say", ("one",))}


@pytest.fixture
def commands(tmp_path):
    """The commands of four studies that between them use every script."""
    hub = tiny_config(
        base_model={"kind": "huggingface", "path": "some/model"},
        evaluation={"offensiveness": {"model": "some/classifier"}, "compare_published": True},
        translation={"pretrained": {"other": {"path": "some/translator"}}},
    )
    parlai = tiny_config(
        base_model={"kind": "parlai", "path": "download:zoo"},
        downloads={"zoo": {"url": "http://127.0.0.1:9/zoo.tgz"}},
        engine="parlai",
        test_corpus={"path": "download:zoo/test.csv"},
        evaluation={"test_swapped": True},
    )
    others = ["sweep", "rounds", "embeddings", "translation"]
    arms = {"untouched": {}, "self_cda": {"self_cda": True}}
    llm = {"study": "llm", "base_model": {"path": "some/model"}, "llm": {"arms": arms}}
    runs = [(hub, others), (parlai, ["smoke"]), (tiny_config(), []), (llm, [])]
    printed = [
        snakemake(write_study(tmp_path, config), "all", *targets, "-np").stdout
        for config, targets in runs
    ]
    lines = "".join(printed).splitlines()
    return [shlex.split(line)[3:] for line in lines if line.startswith("Shell command: python")]


def test_each_script_is_given_what_it_needs_and_nothing_that_it_would_refuse(commands):
    for script, *words in commands:
        body = ast.parse(Path(script).read_text()).body
        main = next(n.args for n in body if isinstance(n, ast.FunctionDef) and n.name == "main")
        takes = [parameter.arg for parameter in main.args]
        needs = takes[: len(takes) - len(main.defaults)]
        given = {w[2:].partition("=")[0].replace("-", "_") for w in words if w.startswith("--")}
        assert set(needs) <= given <= {*takes, "log", "input_checksums"}, script
    assert {Path(script) for script, *_ in commands} == set(PROJECT.glob("workflow/scripts/*/*.py"))
