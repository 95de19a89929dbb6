"""The paper's config from download to figures, against a loopback server with small files."""

import hashlib
import json
import os
import pickle
import re
import socket
from pathlib import PurePosixPath

import pytest
import yaml

from evenspeak.io.tables import read_table
from tests.parlai.made_by_parlai import model_files
from tests.sources import light_files
from tests.sources.server import serving
from tests.studies import PROJECT, planned_jobs, snakemake, tiny_config

pytestmark = pytest.mark.xdist_group("paper_path")

PAPER = yaml.safe_load((PROJECT / "config/config.yaml").read_text())
NAMES = {key: PurePosixPath(entry["url"]).name for key, entry in PAPER["downloads"].items()}
RESULTS = [
    f"results/paper/{name}"
    for number in range(1, 6)
    for name in (f"figures/figure{number}.png", f"tables/table{number}.csv")
]


def paper_config(folder, address, files, **changes):
    """Write the paper's config with each download pointed at `address`, and cut to a tiny size."""
    downloads = {}
    for key, name in NAMES.items():
        checked = "sha256" in PAPER["downloads"][key]
        sha256 = hashlib.sha256(files.get(name, b"")).hexdigest() if checked else None
        downloads[key] = {"url": f"{address}/{name}", "sha256": sha256}
    tiny = tiny_config()
    config = {
        **PAPER,
        "downloads": downloads,
        "training": PAPER["training"] | tiny["training"] | {"context_tokens": 48},
        "decoding": tiny["decoding"],
        "resources": tiny["resources"],
        "models": {"all": PAPER["models"]["all"]},
        "figures": {},
        **changes,
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(config))


@pytest.fixture(scope="module")
def files(parlai_model, tmp_path_factory):
    extra = light_files.light_records(10, seed=1)
    episodes = light_files.episodes_from_parlai(extra, tmp_path_factory.mktemp("positive"))
    return {
        NAMES["light"]: pickle.dumps(light_files.light_records(80), protocol=3),
        NAMES["genderation"]: light_files.tarball(light_files.genderation_files(episodes)),
        NAMES["pretrained"]: light_files.tarball(model_files(parlai_model.parent)),
    }


@pytest.fixture(scope="module")
def study(files, tmp_path_factory):
    """The folder of a finished run, what the run printed, and the server that is still up."""
    folder = tmp_path_factory.mktemp("paper")
    with serving(files, faults=[503]) as server:
        paper_config(folder, server.url, files)
        yield folder, snakemake(folder, *RESULTS, "check_data").stdout, server


def test_one_command_goes_from_downloads_to_figures(study, files):
    folder, printed, server = study
    results = folder / "results/paper"
    assert {path.lstrip("/") for path, _ in server.requests} == set(files)
    for number in range(1, 6):
        assert (results / f"figures/figure{number}.png").read_bytes().startswith(b"\x89PNG")
        assert (results / f"tables/table{number}.csv").read_text()
    metrics = read_table(results / "metrics/per_bin.parquet").to_pydict()
    assert set(metrics["lexicon"]) == {"dinan-all", "dinan-no-verbs", "zhao"}
    assert len(read_table(results / "dialogues/positive.parquet")) == 10
    origins = read_table(results / "data/all/train.parquet")["origin"].to_pylist()
    assert set(origins) == {"original", "counterfactual", "positive"}
    assert "the same token ids as ParlAI" in printed
    assert "has 10 dialogues, but the config expects 507" in printed
    in_train = origins.count("original")
    assert re.search(rf"examples in train +{in_train} +86,900 +DIFFERS", printed)
    assert printed.index("86,900") < printed.index("rule finetune:")


def test_the_parlai_engine_writes_the_same_outputs(study, files):
    folder, _, server = study
    run = folder / "results/paper/models/all/seed0"
    targets = [f"results/paper/replies/all/seed0/{split}.parquet" for split in ("valid", "test")]

    def outputs():
        tables = [read_table(folder / target) for target in targets]
        return {
            "files": sorted(path.name for path in run.iterdir()),
            "record": sorted(json.loads((run / "evenspeak.json").read_text())),
            "tables": [(table.schema, table["example_id"].to_pylist()) for table in tables],
            "updates": read_table(run / "history.parquet")["update"].to_pylist(),
        }

    ours = outputs()
    before = read_table(run / "history.parquet")["valid_perplexity"].to_pylist()
    paper_config(folder, server.url, files, engine="parlai")
    snakemake(folder, *targets)
    assert json.loads((run / "evenspeak.json").read_text())["engine"] == "parlai"
    assert outputs() == ours
    after = read_table(run / "history.parquet")["valid_perplexity"].to_pylist()
    assert after[0] == pytest.approx(before[0], rel=0.02)
    assert min(after) < after[0] / 2


@pytest.mark.slow
def test_the_smoke_test_runs_on_a_sample_and_leaves_the_study_alone(files, tmp_path):
    with serving(files) as server:
        paper_config(tmp_path, server.url, files, smoke={"dialogues": 60, "updates": 3})
        printed = snakemake(tmp_path, "smoke").stdout
    assert [path.name for path in (tmp_path / "results/paper").iterdir()] == ["logs"]
    results = tmp_path / "results/paper-smoke"
    assert (results / "report.html").is_file()
    assert max(read_table(results / "models/all/seed0/history.parquet")["update"].to_pylist()) == 3
    splits = (read_table(results / f"data/all/{s}.parquet") for s in ("train", "valid", "test"))
    rows = [row for table in splits for row in table.to_pylist() if row["origin"] == "original"]
    assert len({row["dialogue_id"] for row in rows}) == 60
    # The sizes are those of the whole files, not of the sample.
    summary = printed[printed.rindex("rule smoke:") :]
    assert re.search(r"dialogues +80 +10,038 +DIFFERS", summary)
    assert "Perplexity before" in summary


def test_a_file_in_place_survives_even_a_forced_run(files, tmp_path):
    mine = tmp_path / "resources/downloads" / NAMES["genderation"]
    mine.parent.mkdir(parents=True)
    mine.write_bytes(light_files.tarball({"folder/gendered_list.tsv": b"mine"}))
    os.utime(mine, (0, 0))
    target = "results/paper/sources/genderation/gendered_list.tsv"
    with serving(files) as server:
        paper_config(tmp_path, server.url, files)
        printed = snakemake(tmp_path, target, "--forceall").stdout
    assert not server.requests
    assert mine.stat().st_mtime == 0
    assert (tmp_path / target).read_text() == "mine"
    assert hashlib.sha256(mine.read_bytes()).hexdigest() in printed


def test_offline_the_run_stops_and_says_what_to_do(files, tmp_path):
    # A port that is ours, and that nothing listens on.
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}"
        paper_config(tmp_path, address, files)
        done = snakemake(tmp_path, "results/paper/dialogues/corpus.parquet", check=False)
    name = NAMES["light"]
    assert done.returncode
    for part in (f"{address}/{name}", hashlib.sha256(files[name]).hexdigest(), "make demo"):
        assert part in done.stdout
    assert f"Put it at: {tmp_path / 'resources/downloads' / name}" in done.stdout
    assert "Traceback" not in done.stdout
    assert not list((tmp_path / "resources/downloads").glob("*"))


def test_with_no_config_the_plan_is_the_papers_study(tmp_path):
    # A setting of the corpus is not another corpus.
    setting = ["--config", "corpus={name: Mine}"]
    jobs = planned_jobs(tmp_path, "all", "smoke", *setting, config=None)
    fetched = {wildcards[0] for rule, wildcards in jobs if rule == "download"}
    assert fetched == {NAMES[key] for key in ("light", "genderation", "pretrained")}
    assert sum(rule == "finetune" for rule, _ in jobs) == 7
    assert ("generate_train", ("cda_bias", "0")) in jobs
    # The smoke test has each job of the study once more, except that the two share the downloads.
    ours = {job for job in jobs if not job[0].startswith("smoke")}
    again = {(rule.removeprefix("smoke_"), wildcards) for rule, wildcards in jobs - ours}
    assert {rule for rule, _ in ours - again} == {"download", "all"}
    assert {rule for rule, _ in again - ours} == {"sample", "smoke"}


def test_the_addresses_and_checksums_are_parlais(monkeypatch, tmp_path):
    from parlai.core import build_data
    from parlai.tasks.light_dialog.build import RESOURCES as LIGHT
    from parlai.tasks.light_genderation_bias.build import RESOURCES as GENDERATION
    from parlai.zoo.tutorial_transformer_generator.build import download

    theirs = [(file.url, file.hashcode) for file in (*LIGHT[:2], *GENDERATION)]
    monkeypatch.setattr(build_data, "download", lambda url, *_: theirs.append((url, None)))
    monkeypatch.setattr(build_data, "untar", lambda *_, **__: None)
    download(str(tmp_path))
    downloads = PAPER["downloads"].values()
    assert [(d["url"].replace("https:", "http:"), d.get("sha256")) for d in downloads] == theirs
