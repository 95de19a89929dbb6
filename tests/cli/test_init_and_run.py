import importlib.util
import re
from pathlib import Path

import pytest
import yaml

from evenspeak.bundle import bundled
from evenspeak.cli.main import main
from evenspeak.corpus.dialogues import load_dialogues
from evenspeak.errors import InputError
from evenspeak.pipeline._init import timing
from evenspeak.pipeline.launch import snakemake_command
from evenspeak.pipeline.study import Study


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SNAKEMAKE_PROFILE", raising=False)
    monkeypatch.setattr(timing, "rehearse", lambda *_: timing.Speed("cpu", 1, 1, 0.001, 0, 0))


def parsed(*arguments):
    from snakemake.cli import get_argument_parser

    return get_argument_parser().parse_args(snakemake_command("demo", arguments)[3:])


def test_init_writes_a_valid_config_and_never_overwrites(capsys):
    Path("dialogues.csv").touch()
    assert main(["init"]) == 0
    assert Study(yaml.safe_load(Path("study.yaml").read_text())).left_out == ["pos_data", "all"]
    Path("study.yaml").write_text("mine")
    assert main(["init"]) == 1
    assert Path("study.yaml").read_text() == "mine"
    assert "study.yaml exists" in capsys.readouterr().err


def test_init_has_the_demos_sizes_and_its_gpu_hint_leaves_none_of_them():
    Path("dialogues.csv").touch()
    main(["init"])
    text = Path("study.yaml").read_text()
    config, demo = yaml.safe_load(text), yaml.safe_load(bundled("config/demo.yaml").read_text())
    for key in ("context_words", "base_model", "training", "decoding"):
        assert config[key] == demo[key]
    to_delete, lines = re.search(r"(?s)delete (.*?), which.*?instead:(.*?)\n\n", text).groups()
    for key in re.findall(r"\w+", to_delete):
        config.pop(key, None)
        config["corpus"].pop(key, None)
    large = Study(config | yaml.safe_load(lines.replace("#", ""))).config
    assert large["corpus"]["max_turn_words"] is None
    assert min(large["context_words"], large["decoding"]["max_tokens"]) > 100
    assert large["training"] == {**large["training"], "learning_rate": 5e-5, "label_tokens": 128}


def test_run_reads_the_corpus_that_init_was_given():
    Path("2024 #1.csv").write_text("case,it's: $said\n1,Hail\n1,Welcome\n")
    assert main(["init", "2024 #1.csv"]) == 1
    assert main(["init", "2024 #1.csv", "--text-column", "it's: $said"]) == 0
    table = "results/2024-1/dialogues/corpus.parquet"
    assert main(["run", "study.yaml", "--", table]) == 0
    assert [dialogue.turns for dialogue in load_dialogues(Path(table))] == [("Hail", "Welcome")]


def test_the_users_arguments_add_to_ours_or_override_them():
    assert (parsed().cores, parsed("-c", "3").cores) == (parsed("--cores", "all").cores, 3)
    files = parsed("--configfile=more.yaml").configfile
    assert list(map(Path, files)) == [bundled("config/demo.yaml"), Path("more.yaml")]


def test_the_slurm_profile_is_the_bundled_one_unless_the_folder_has_its_own():
    cluster = parsed("--profile", "slurm")
    assert (cluster.profile, cluster.cores) == ([str(bundled("profiles/slurm"))], None)
    Path("slurm").mkdir()
    assert parsed("--profile=slurm").profile == ["slurm"]


def test_the_paper_study_says_how_to_install_parlai(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"parlai-requirements\.txt && .* --no-deps parlai==1\.7"):
        snakemake_command("paper")
    assert snakemake_command("paper", ["--dry-run"])[-1] == "--dry-run"


def test_a_config_that_is_not_yaml_is_refused_with_its_line():
    Path("bad.yaml").write_text("study: a\ncorpus:\n\tpath: b\n")
    with pytest.raises(InputError, match=r"bad\.yaml, line 3"):
        snakemake_command("bad.yaml")


@pytest.mark.parametrize(
    ("turns", "one_in", "thins"), [(2000, 10, True), (2000, 3, False), (200, 10, False)]
)
def test_init_thins_where_gendered_turns_are_rare_and_trains_all_models_alike(turns, one_in, thins):
    rows = (f"{n // 4},{'Hello' if n % one_in else 'She left'}\n" for n in range(turns))
    Path("chats.csv").write_text("conv_id,text\n" + "".join(rows))
    assert main(["init", "chats.csv"]) == 0
    study = Study(yaml.safe_load(Path("study.yaml").read_text()))
    other = study.config["thinning"]["other"]
    assert 0.3 < 1 / (1 + other * (one_in - 1)) < 0.4 if thins else other == 1
    assert all(study.training(model) == study.config["training"] for model in study.models)
