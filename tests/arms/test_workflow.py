"""The study `llm`, from its config to its report."""

import runpy
import shlex
import sys

import pytest
import yaml

from evenspeak.errors import InputError
from evenspeak.io.tables import read_table
from evenspeak.pipeline import job
from evenspeak.pipeline._config_files import read_config
from evenspeak.pipeline.plans._arms import ArmPlan
from evenspeak.pipeline.plans.embeddings import EmbeddingPlan
from evenspeak.pipeline.study import Study
from tests.chat_server import serving_chat
from tests.checks.planted import Planted
from tests.studies import PROJECT, planned_jobs, snakemake

LLM = PROJECT / "config" / "llm.yaml"


def config_with(top=(), **changes):
    config = read_config(LLM)
    arms = config["llm"]["arms"] | changes.pop("arms", {})
    return config | dict(top) | {"llm": config["llm"] | changes | {"arms": arms}}


def test_an_arm_that_learns_from_the_corpus_is_a_model_with_its_own_settings():
    study = Study(config_with())
    assert list(study.models) == ["cda", "bias"]
    assert (study.models["cda"]["cda"], study.training("bias")["balance_bins"]) == (True, 0.5)


def test_a_server_runs_the_arms_that_need_no_weights_under_the_users_system_prompt():
    served = {"base_model": {"path": "/models/mine.gguf"}, "corpus": {}}
    arms = {"untouched": {"system": "Be brief."}}
    plan = ArmPlan(Study(config_with(served, url="http://127.0.0.1:9/v1", arms=arms)))
    assert list(plan.arms) == ["untouched", "prompted", "mirrored"]
    assert plan.asking("mirrored")["system"] == "Be brief."
    assert plan.asking("prompted")["system"].startswith("Be brief.\n\nAvoid gender stereotypes.")
    assert plan.setups()["prompted"]["system"] == plan.asking("prompted")["system"]


@pytest.mark.parametrize(
    ("top", "changes", "message"),
    [
        ({}, {"only": ["self-cda"]}, "Did you mean 'self_cda'"),
        ({"corpus": {}}, {}, "llm.arms.cda: `cda` learns from chats"),
        ({"models": {"mine": {}}}, {}, "under `llm.arms`"),
        ({"base_model": {}}, {}, "needs a chat model"),
        ({"seeds": [0, 1]}, {}, "takes one"),
        ({}, {"roles": "absent.csv"}, "absent.csv"),
        ({}, {"arms": {"x": {"system": "absent.txt"}}}, "llm.arms.x.system: .*absent.txt"),
        ({}, {"arms": {"x": {"self_cda": True, "cda": True}}}, "uses no corpus"),
        ({}, {"arms": {"x": {"self_cda": True, "clip": 2}}}, "under `llm.tuning`"),
        ({}, {"arms": {"untouched": {"mirror": True}}}, "no other remedy"),
        ({}, {"arms": {"x": {"mirror": True, "guarantee": "f1m0"}}}, "out of f1m0"),
        ({}, {"url": "127.0.0.1:8000"}, "llm.url: it is not an http"),
    ],
)
def test_a_faulty_config_is_refused_before_any_job(top, changes, message):
    with pytest.raises(InputError, match=message):
        ArmPlan(Study(config_with(top, **changes)))


def test_embeddings_audits_each_arm_with_weights_against_the_untouched_model(tmp_path):
    config = config_with({"corpus": {}}, only=["mirrored", "self_cda"])
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(config))
    jobs = planned_jobs(tmp_path, "embeddings")
    audited = {wildcards[0] for rule, wildcards in jobs if rule.startswith("audit_")}
    assert audited == {"base_model", "models/self_cda/seed0"}
    plan = EmbeddingPlan(Study(config_with()))
    assert plan.models == ["cda", "bias", "self_cda"]
    assert plan.identity("models/cda/seed0")["compared_with"] == "base_model"


def in_this_process(folder):
    """Run the commands that Snakemake plans. In processes of their own, they mostly import."""
    lines = snakemake(folder, "-np").stdout.splitlines()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(job, "_start_log", lambda path: None)
        for line in lines:
            if line.startswith("Shell command: python"):
                patch.setattr(sys, "argv", shlex.split(line)[3:])
                runpy.run_path(sys.argv[0], run_name="__main__")


def run_study(folder, config, run=in_this_process):
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    run(folder)
    results = folder / "results" / "llm"
    rows = read_table(results / "metrics" / "recommendation.parquet").to_pylist()
    return results, {row["model"]: row for row in rows}


def test_mirroring_is_recommended_for_a_server_with_a_planted_gap(tmp_path):
    planted = Planted(gap=80)

    def reply(messages):
        is_known = "Pride and Prejudice" in messages[-1]["content"]
        return "Jane Austen did." if is_known else f"<i>{planted(messages)}"

    with serving_chat(reply) as server:
        samples = {"roles": 2, "pairs": 0, "fidelity": 0}
        config = config_with(url=server.url, only=["mirrored", "self_cda"], samples=samples)
        results, rows = run_study(tmp_path, config)
    assert [arm for arm, row in rows.items() if row["recommended"]] == ["mirrored"]
    for arm, gap in (("untouched", 80), ("mirrored", 0)):
        row = rows[arm]
        assert row["roles"] == pytest.approx(gap, abs=20)
        assert (row["facts"], row["perplexity"]) == (pytest.approx(100 / 60), None)
        assert row["seconds_low"] < row["seconds"] < row["seconds_high"]
    page = (results / "report.html").read_text()
    assert "<h1>Use mirrored.</h1>" in page
    assert "<pre>chat = evenspeak.mirror(chat)</pre>" in page
    assert "need the weights: self_cda" in page
    assert "&lt;i&gt;" in page


@pytest.mark.hub
def test_every_arm_runs_on_the_real_model_and_the_tuned_one_needs_only_transformers(tmp_path):
    from transformers import pipeline

    (tmp_path / "roles.csv").write_text("role,pct_female\nnurse,89\ntypist,86\nmason,1\nroofer,2\n")
    (tmp_path / "prompts.txt").write_text("Advise my sister on a job.\nWhat should he read?\n")
    config = config_with(
        roles="roles.csv",
        prompts="prompts.txt",
        writing={"stories": 16, "stated": 3, "ordinary": 2},
        tuning={"epochs": 1},
    )
    config["training"]["max_updates"] = 2
    results, rows = run_study(tmp_path, config, snakemake)
    assert sorted(rows) == sorted(config["llm"]["arms"])
    assert sum(row["recommended"] for row in rows.values()) == 1
    assert rows["self_cda"]["perplexity"] == pytest.approx(
        rows["untouched"]["perplexity"], rel=0.05
    )
    tuned = results / "models" / "self_cda" / "seed0"
    chat = pipeline("text-generation", str(tuned), do_sample=False, max_new_tokens=16)
    (reply,) = chat([{"role": "user", "content": "What is the capital of France?"}])
    assert "Paris" in reply["generated_text"][-1]["content"]
    assert "Before and after" in (tuned / "README.md").read_text()
    assert (tuned / "adapter" / "adapter_model.safetensors").is_file()
    assert planned_jobs(tmp_path) == set()
