from pathlib import Path

import pytest
import yaml

from evenspeak.errors import InputError
from evenspeak.pipeline._config_files import read_config
from evenspeak.pipeline.launch import snakemake_command
from evenspeak.pipeline.schema import config_schema
from evenspeak.pipeline.study import Study
from tests.studies import PROJECT, snakemake, tiny_config, write_study

LEAST = {"study": "mine", "corpus": {"path": __file__}}
SHIPPED_ON_LIGHT = ("config", "reproduction")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"trainng": {}}, "unknown key 'trainng'. Did you mean 'training'"),
        (
            {"training": {"learning_rat": 1}},
            "'training.learning_rat'. Did you mean 'learning_rate'",
        ),
        ({"models": {"a": {"contrl": True}}}, "'models.a.contrl'. Did you mean 'control'"),
        ({"training": {"dropout": 1.5}}, "training.dropout: 1.5"),
        ({"training": {"dropout": float("nan")}}, "training.dropout: nan"),
        ({"models": {"a": {"batch_size": 2.5}}}, "models.a.batch_size: 2.5"),
        ({"decoding": {"method": "best"}}, "decoding.method: 'best'"),
        ({"figures": {"figure2": ["basline"]}}, "unknown model 'basline'. Did you mean 'baseline'"),
        ({"models": {"a": {"generated": True}}}, "generated.writer: unknown model 'cda_bias'"),
        ({"models": {"gold": {}}}, "models.gold"),
        ({"study": "../elsewhere"}, "study: '../elsewhere'"),
        ({"corpus": {"path": "absent.csv"}}, "corpus.path: absent.csv does not exist"),
        ({"corpus": {"path": "download:light"}}, "'light' is not listed under `downloads`"),
        ({"test_corpus": {"path": "absent.csv"}}, "test_corpus.path: absent.csv does not exist"),
        ({"test_corpus": {"path": [__file__]}}, "is in `corpus.path` too"),
        ({"lexicon": "zhao"}, "'zhao' needs `word_list`"),
        ({"engine": "parlai", "training": {"balance_bins": 1}}, "balance_bins: this needs"),
        ({"engine": "parlai", "decoding": {"compile": True}}, "compile: this needs"),
        ({"downloads": {n: {"url": f"http://127.0.0.1/{n}/x"} for n in "ab"}}, "same file name"),
        ({"decoding": {"min_tokens": 50, "max_tokens": 10}}, "`min_tokens` must be below"),
        ({"corpus": {"path": __file__, "format": "jsonll"}}, "corpus.format: unknown 'jsonll'"),
        ({"base_model": {"kind": "huggingface", "path": "./nope"}}, "./nope does not exist"),
        ({"base_model": {"kind": "huggingface"}}, "base_model: `path`"),
    ],
)
def test_a_fault_is_named(change, message):
    with pytest.raises(InputError) as caught:
        Study(LEAST | change)
    assert message in str(caught.value)


def test_a_fault_stops_the_run_before_any_job(tmp_path):
    done = snakemake(write_study(tmp_path, tiny_config(seed=[1])), check=False)
    assert done.returncode != 0
    assert "unknown key 'seed'. Did you mean 'seeds'?" in done.stdout
    assert "Traceback" not in done.stdout
    assert not (tmp_path / "results").exists()


REPEATS = {
    "training:\n  clip: 0\nseeds: [0]\ntraining:\n  clip: 1\n": "'training' is repeated on line 4",
    "models:\n  a: {cda: true}\n  b: {}\n  'a': {}\n": "'models.a' is repeated on line 4.* line 2",
    "\ufeffa: 1\r\nb: [{c: 1, c: 1}]\r\n": "'b.0.c' is repeated on line 2",
    '{\n\t"training": {\n\t\t"clip":1,\n\t\t"\\u0063lip"\n:2}}': "'training.clip' is repeated",
    '{"a": [[], {"b": 1, "b": 1}], "b": 2}': "'a.1.b' is repeated",
}


@pytest.mark.parametrize(("text", "message"), REPEATS.items())
def test_evenspeak_run_refuses_a_repeated_key_by_name(tmp_path, text, message):
    (config := tmp_path / "mine").write_bytes(text.encode())
    with pytest.raises(InputError, match=f"mine: the key {message}"):
        snakemake_command(config)


def test_snakemake_refuses_a_repeated_key_before_any_job(tmp_path):
    with (write_study(tmp_path) / "study.yaml").open("a") as config:
        config.write("training:\n  batch_size: 8\n")
    done = snakemake(tmp_path, check=False)
    assert done.returncode != 0
    assert "the key 'training' is repeated" in done.stdout
    assert "Traceback" not in done.stdout
    assert not (tmp_path / "results").exists()


def test_a_key_may_override_a_merged_one_and_recur_in_other_blocks(tmp_path):
    text = "a: &both {cda: true, dropout: 0.1}\nb: {<<: *both, dropout: 0.2}\nc: &c {self: *c}\n"
    (config := tmp_path / "mine.yaml").write_text(text)
    assert read_config(config)["b"] == {"cda": True, "dropout": 0.2}


def test_the_reproductions_config_differs_from_the_papers_only_in_its_test():
    paper, theirs = (Study(read_config(PROJECT / f"config/{n}.yaml")) for n in SHIPPED_ON_LIGHT)
    assert theirs.config["test_corpus"]["path"] == "download:light-unseen"
    assert theirs._tested_swapped == ["cda", "all", "cda_bias", "cda_bias_gen"]
    assert (paper.config["test_corpus"]["path"], paper._tested_swapped) == (None, [])
    for study in (paper, theirs):
        config = study.config
        del config["study"], config["test_corpus"], config["evaluation"]["test_swapped"]
        del config["corpus"]["expect"]["train_examples"]
    assert theirs.config == paper.config


def test_a_rate_that_yaml_reads_as_text_is_a_number():
    study = Study(LEAST | yaml.safe_load("training: {learning_rate: 1e-3}"))
    assert study.training("baseline")["learning_rate"] == 0.001


def test_without_positive_data_the_models_that_need_it_are_left_out():
    study = Study(LEAST)
    assert study.left_out == ["pos_data", "all"]
    assert study.figure_models("figure1") == ["baseline", "cda", "bias"]


@pytest.mark.parametrize("path", sorted(PROJECT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_each_shipped_config_is_valid(path: Path, tmp_path, monkeypatch):
    if path.stem == "roleplay":
        # Its corpus is a file that the user brings.
        (tmp_path / "data").mkdir()
        (tmp_path / "data" / "roleplay.jsonl").write_text('{"id": "1:1", "turns": ["Hi", "Ho"]}\n')
        monkeypatch.chdir(tmp_path)
    expected = "cda" if path.stem == "llm" else "baseline"
    assert expected in Study(yaml.safe_load(path.read_text())).models


def test_the_config_manual_names_every_top_level_key_and_training_setting():
    manual, keys = (PROJECT / "config/README.md").read_text(), config_schema()["properties"]
    names = [*keys, *keys["training"]["properties"], *keys["decoding"]["properties"]]
    assert [name for name in names if f"`{name}" not in manual] == []
