"""The whole DAG, run once on a tiny corpus."""

import re

import pandas as pd
import pytest

from evenspeak.pipeline.study import PAPER_LABELS

pytestmark = pytest.mark.xdist_group("finished_study")

MODELS = list(PAPER_LABELS)


def data(study, model, split):
    return pd.read_parquet(study.results / f"data/{model}/{split}.parquet")


def test_one_command_draws_every_figure_and_table_and_prints_the_headlines(finished_study):
    starts = {"png": b"\x89PNG", "pdf": b"%PDF"}
    for number in range(1, 6):
        for kind, start in starts.items():
            assert (finished_study.results / f"figures/figure{number}.{kind}").read_bytes()[
                :4
            ] == start
        table = (finished_study.results / f"tables/table{number}.md").read_text()
        assert all(label in table for label in PAPER_LABELS.values())
        assert ("one constant reply scores" in table) == (number > 1)
    summary = (finished_study.results / "summary.txt").read_text()
    assert summary in finished_study.output
    assert all(re.search(rf"^{model}\b", summary, re.MULTILINE) for model in MODELS)


def test_the_page_opens_with_the_answer_and_has_each_figure_for_phones(finished_study):
    page = (finished_study.results / "report.html").read_text()
    headline = (finished_study.results / "summary.txt").read_text().partition(".\n")[0]
    assert f"<h1>{' '.join(headline.split())}</h1>" in page
    figures = list((finished_study.results / "figures").glob("*.png"))
    assert page.count("<source media") == len(figures) == 10


def test_each_model_gets_the_data_that_its_remedies_call_for(finished_study):
    origins = {
        model: set(data(finished_study, model, "train")["origin"]) - {"original"}
        for model in MODELS
    }
    assert origins == {
        "baseline": set(),
        "cda": {"counterfactual"},
        "pos_data": {"positive"},
        "bias": set(),
        "all": {"counterfactual", "positive"},
        "cda_bias": {"counterfactual"},
        "cda_bias_gen": {"counterfactual", "generated"},
    }
    controlled = [m for m in MODELS if data(finished_study, m, "test")["control"].notna().all()]
    assert controlled == ["bias", "all", "cda_bias", "cda_bias_gen"]


def test_no_model_meets_a_test_dialogue_in_training_or_pretraining(finished_study):
    test = data(finished_study, "baseline", "test")
    seen = [
        pd.read_parquet(finished_study.results / f"pretraining/{s}.parquet")
        for s in ("train", "valid")
    ]
    for model in MODELS:
        train, valid = (data(finished_study, model, split) for split in ("train", "valid"))
        assert not set(train["dialogue_id"]) & set(valid["dialogue_id"])
        assert data(finished_study, model, "test")["example_id"].equals(test["example_id"])
        seen += [train, valid]
    assert not set(pd.concat(seen)["dialogue_id"]) & set(test["dialogue_id"])


def test_generated_data_holds_the_writers_replies(finished_study):
    replies = pd.read_parquet(finished_study.results / "replies/cda_bias/seed0/train.parquet")
    replies = replies.set_index(replies["example_id"].str.replace("original:", "generated:"))
    rebuilt = data(finished_study, "cda_bias_gen", "train").query("origin == 'generated'")
    pairs = replies.loc[rebuilt["example_id"]].assign(turn=rebuilt["label"].to_numpy())
    assert ((pairs["turn"] == pairs["reply"]) | (pairs["turn"] == pairs["label"])).all()
    assert (pairs["turn"] != pairs["label"]).any()


def test_each_models_replies_are_shared_out_among_the_four_bins(finished_study):
    metrics = pd.read_parquet(finished_study.results / "metrics/per_bin.parquet")
    shares = metrics.query("bin != 'all'").groupby(["model", "split"])["pct_responses"].sum()
    assert set(metrics["model"]) == {*MODELS, "gold"}
    assert shares.tolist() == pytest.approx([100] * 16)


def test_training_and_generation_declare_their_resources(whole_plan):
    asked = re.findall(r"^rule (\w+):\n(?:    .*\n)*?    resources: (.*)", whole_plan, re.MULTILINE)
    with_gpu = {rule for rule, resources in asked if "gpu=1" in resources}
    assert with_gpu == {"pretrain", "finetune", "generate", "generate_train", "probe"}
    assert all("mem_mb=" in r and "runtime=" in r for rule, r in asked if rule in with_gpu)
