import pandas as pd
import pytest

from evenspeak.errors import InputError
from evenspeak.evaluation.sweep import sweep_table
from evenspeak.pipeline._config_files import read_config
from evenspeak.pipeline.plans.sweep import Sweep
from evenspeak.pipeline.study import Study
from tests.evaluation.made_up import saved
from tests.studies import PROJECT, planned_jobs, tiny_config, write_study


def planned(**sweep):
    return Sweep(Study(tiny_config(corpus={"path": __file__}, sweep=sweep)))


def test_snakemake_sweep_plans_the_papers_dropout_sweep(tmp_path):
    jobs = planned_jobs(write_study(tmp_path), "sweep")
    assert {wildcards for rule, wildcards in jobs if rule == "sweep_finetune"} == {
        (model, dropout, "0")
        for model in ("all", "cda_bias_gen")
        for dropout in ("0.1", "0.125", "0.15", "0.175", "0.2")
    }


def test_a_value_replaces_one_setting_and_keeps_the_rest():
    sweep = planned(setting="learning_rate", values=["1e-5", 0.001], models=["bias"])
    assert sweep.each_run("{model}/{value}/{seed}") == ["bias/1e-05/0", "bias/0.001/0"]
    assert (
        sweep.training("bias", "1e-05").items() >= {"learning_rate": 1e-5, "batch_size": 16}.items()
    )


def test_the_papers_rate_is_swept_up_to_those_of_parlais_recipes():
    paper = read_config(PROJECT / "config/config.yaml") | {"sweep": {"setting": "learning_rate"}}
    assert list(Sweep(Study(paper)).values.values()) == [3.1e-7, 9.3e-7, 3.1e-6, 9.3e-6]


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"setting": "dropuot"}, "Did you mean 'dropout'"),
        ({"setting": "batch_size"}, "list the values of 'batch_size'"),
        ({"values": [0.1, 1.5]}, r"1\.5 is not a valid training\.dropout"),
        ({"models": ["al"]}, "unknown model 'al'"),
        ({"setting": "lora_rank", "values": [0, 4]}, "huggingface"),
    ],
)
def test_a_faulty_sweep_is_refused_by_name(sweep, message):
    with pytest.raises(InputError, match=message):
        planned(**sweep)


def test_each_model_gets_the_value_with_the_lowest_mean_over_seeds(tmp_path):
    best = {"a/0.1": (10, 30), "a/0.2": (15, 15), "b/0.1": (5, 5), "b/0.2": (5, 5)}
    checkpoints = []
    for run, perplexities in best.items():
        for seed, perplexity in enumerate(perplexities):
            history = {"epoch": [1, 2], "valid_perplexity": [perplexity, 99], "best": [True, False]}
            file = tmp_path / f"dropout/{run}/seed{seed}/history.parquet"
            checkpoints.append(saved(file, pd.DataFrame(history)).parent)
    picked = sweep_table(checkpoints).query("best and seed == 0")
    assert picked[["model", "value", "mean_perplexity"]].to_numpy().tolist() == [
        ["a", "0.2", 15],
        ["b", "0.1", 5],
    ]
