"""`evenspeak doctor`, and the checks before a run. Slurm and the GPU's driver are stand-ins."""

import hashlib
import json
import os
import socket
from collections import namedtuple
from dataclasses import replace
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from unittest.mock import Mock

import pytest
import yaml

from evenspeak.cli.main import main
from evenspeak.corpus.flattening import flatten
from evenspeak.corpus.reading.reader import read_dialogues
from evenspeak.models.runtime import _cards
from evenspeak.models.runtime._cards import Build
from evenspeak.models.training.updater import Updater
from evenspeak.models.transformer.layers import PAPER_ARCHITECTURE
from evenspeak.pipeline._cluster import slurm
from evenspeak.pipeline._doctor import quick, room, software, trial, workload
from evenspeak.pipeline.study import Study
from tests.programs import SLURM, path_with, printing
from tests.sources.server import serving
from tests.studies import PROJECT, snakemake, tiny_config, write_study

# As sinfo prints it: a line for each kind of node in each partition.
SINFO = printing(
    "short*|up|30:00|190000|(null)",
    "gpu|up|1-12:00:00|380000|gpu:a100:4(S:0-1),shard:a100:32(S:0-1)",
    "gpu|up|1-12:00:00|120000|gpu:p100:2,gpu:a100-mig:7",
    "plain|down|infinite|64000|gpu:8(S:0)",
)
Usage = namedtuple("Usage", "free")


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """Start in an empty folder, on a machine with neither Slurm nor a GPU. Call it to add them."""
    for name in [*os.environ]:
        if name.startswith(("SLURM_", "CUDA_VISIBLE", "EVENSPEAK_DEVICE")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_cards, "_DEVICE_FILES", tmp_path)

    def add(**scripts):
        monkeypatch.setenv("PATH", path_with(tmp_path / "bin", **scripts))
        slurm.partitions.cache_clear()

    add(**dict.fromkeys([*SLURM, "nvidia_smi"], "exit 1"))
    yield add
    slurm.partitions.cache_clear()


@pytest.fixture
def doctor(tmp_path, capsys, monkeypatch):
    """Run the command on a config. The trial gives these facts, and starts no process."""
    facts = {"device": "cpu", "threads": 1, "has_bf16": False, "precision": "fp32"}
    facts |= {"seconds_per_update": 0.16, "updates_timed": 3, "seconds_per_valid_batch": 0.016}

    def run(*arguments, found=facts, **changes):
        monkeypatch.setattr(software, "run_trial", lambda *_: found)
        write_study(tmp_path, tiny_config(**changes))
        status = main(["doctor", "study.yaml", "--json", *arguments])
        report = json.loads(capsys.readouterr().out)
        assert status == (not report["ready"])
        return report

    run.facts = facts
    return run


def said(report, status):
    """Return the text and remedy of each finding of one status."""
    found = [check for check in report["checks"] if check["status"] == status]
    assert status == "ok" or all(check["remedy"] for check in found)
    return [f"{check['text']} {check['remedy']}" for check in found]


def test_a_study_that_can_run_is_timed_and_nothing_is_written(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("EVENSPEAK_DEVICE", "cpu")
    before = set(write_study(tmp_path).iterdir())
    assert main(["doctor", "study.yaml"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    for part in ("device The CPU", "chats.jsonl is here", "An update of 16 examples takes"):
        assert part in printed
    assert "The 8 trainings take about" in printed
    assert printed.endswith("The study tiny can run on this machine.")
    assert set(tmp_path.iterdir()) == before


def test_the_hours_follow_from_the_updates_and_validations(doctor):
    corpus = {"path": "download:chats", "expect": {"dialogues": 2500, "utterances": 12_500}}
    Path("downloads").mkdir()
    Path("downloads/chats").write_text("in place")
    report = doctor(
        corpus=corpus,
        download_folder="downloads",
        downloads={"chats": {"url": "http://127.0.0.1/chats"}},
        base_model={"kind": "huggingface", "path": "./downloads"},
        positive={},
        training={"batch_size": 16},
        models={"baseline": {}, "cda": {"cda": True}},
        seeds=[0, 1],
    )
    # Of 10,000 examples 6,400 train and 1,600 validate: 400 updates and 4 validations an epoch.
    epoch, validation = 400 * 0.16 + 4 * 100 * 0.016, 100 * 0.016
    for key, epochs in {"hours_low": 2.75, "hours": 7, "hours_high": 20}.items():
        assert report[key] == pytest.approx(2 * 3 * (epochs * epoch + validation) / 3600)
    assert (report["device"], report["precision"], report["ready"]) == ("cpu", "fp32", True)


def test_a_sample_and_a_test_corpus_change_how_much_is_trained_on(tmp_path):
    write_study(tmp_path)
    corpus = {"path": "download:chats", "expect": {"dialogues": 2500, "utterances": 12_500}}
    config = tiny_config(
        corpus=corpus | {"sample": 250},
        test_corpus={"path": "chats.jsonl"},
        downloads={"chats": {"url": "http://127.0.0.1/chats"}},
        base_model={"kind": "huggingface", "path": "nobody/nothing"},
        positive={},
        models={"baseline": {}},
    )
    (job,) = workload.trainings(study := Study(config), workload.measure(study, "corpus"), None)
    assert (job.train, job.valid) == (800, 200)


@pytest.mark.parametrize(("examples", "compiled"), [(64, False), (64_000, True)])
def test_the_trial_times_the_updater_that_training_would_choose(monkeypatch, examples, compiled):
    def choose(model, data, settings, team):
        # As `auto` does on a GPU: only a long training repays compiling.
        is_long = settings.total_updates(len(data.examples) // settings.batch_size) > 1500
        kind = type("Compiled", (Updater,), {}) if is_long else Updater
        return kind(model, replace(settings, precision="fp32"), team)

    monkeypatch.setattr(trial, "choose_updater", choose)
    monkeypatch.setattr(trial, "_MOST_ROUNDS", 2)
    shape = vars(PAPER_ARCHITECTURE) | {"width": 16, "feed_forward": 16, "vocabulary": 50}
    task = {"model": None, "shape": shape, "gpus": 1, "examples": examples, "lengths": [(5, 3)]}
    task["settings"] = {"lora_rank": 0, "precision": "bf16"}
    facts = dict(pair for found in trial._timings(task, trial.CPU) for pair in found.items())
    assert (facts["compiled"], facts["precision"]) == (compiled, "fp32")
    assert facts["seconds_per_update"] > 0


def test_the_sizes_are_those_of_the_real_examples_and_the_papers_model(tmp_path):
    write_study(tmp_path)
    shape = {"architecture": vars(PAPER_ARCHITECTURE)}
    study = Study(tiny_config(base_model=shape))
    examples = sum(map(len, flatten(read_dialogues(Path("chats.jsonl")), None, 512)))
    assert workload.measure(study, "corpus").examples == examples
    assert room.count_parameters(study) == pytest.approx(87_508_992, rel=0.002)


def test_each_address_is_asked_and_each_file_in_place_is_checked(doctor):
    Path("resources/downloads").mkdir(parents=True)
    Path("resources/downloads/pairs").write_text("other content")
    with serving({"chats": b"x" * 3_000_000}) as server, socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        downloads = {name: {"url": f"{server.url}/{name}"} for name in ("chats", "gone", "spare")}
        downloads["pairs"] = {"url": f"{server.url}/pairs", "sha256": hashlib.sha256().hexdigest()}
        downloads["words"] = {"url": f"http://127.0.0.1:{unused.getsockname()[1]}/words"}
        report = doctor(
            downloads=downloads,
            corpus={"path": ["download:chats", "download:gone"]},
            word_list="download:words/list.tsv",
            swap_dictionary="download:pairs",
        )
    assert sorted(path for path, _ in server.requests) == ["/chats", "/gone"]
    assert any("/chats answers, with 3 MB" in text for text in said(report, "ok"))
    gone, words = said(report, "fault")
    assert "404" in gone
    assert "refused" in words
    assert f"put it at {Path.cwd()}/resources/downloads/words" in words
    (changed,) = said(report, "warning")
    assert "the config expects e3b0c442" in changed
    assert report["hours"] is None


def test_a_hub_model_is_asked_for_and_not_downloaded(doctor, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    with serving({}) as server:
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *_: f"{server.url}/config.json")
        report = doctor(
            base_model={"kind": "huggingface", "path": "nobody/nothing"},
            evaluation={"offensiveness": {"model": "nobody/judge"}},
        )
    base, classifier = said(report, "fault")
    assert "nobody/nothing cannot be fetched" in base
    assert "Check `evaluation.offensiveness.model`" in classifier
    assert any("hf download nobody/nothing" in text for text in said(report, "ok"))


def test_a_faulty_config_or_corpus_is_a_fault_like_any_other(doctor):
    report = doctor(corpus={"path": "nowhere.csv"})
    assert "nowhere.csv does not exist" in said(report, "fault")[0]
    assert report["device"] == "cpu"
    Path("one.csv").write_text("dialogue,text\n1,Hello.\n2,Hi.\n")
    assert "no dialogue has a second turn" in said(doctor(corpus={"path": "one.csv"}), "fault")[0]


def test_whatever_a_run_would_refuse_is_a_fault(doctor, capsys):
    assert "sweep.setting: unknown 'lr'" in said(doctor(sweep={"setting": "lr"}), "fault")[0]
    with Path("study.yaml").open("a") as config:
        config.write("training: {}\n")
    assert main(["doctor", "study.yaml", "--json"]) == 1
    (repeated,) = said(json.loads(capsys.readouterr().out), "fault")
    assert "the key 'training' is repeated" in repeated

    Path("words.tsv").write_text("wort\tgender\nqueen\tfemale\n")
    Path("pairs.json").write_text("{king")
    lists = {"lexicon": "words.tsv", "swap": "dictionary", "swap_dictionary": "pairs.json"}
    pairs, words = said(doctor(**lists), "fault")
    assert pairs.startswith("pairs.json, line 1") and words.startswith("words.tsv, line 1")


def test_an_address_out_of_reach_is_no_fault_on_a_compute_node(doctor, monkeypatch):
    with serving({}) as server:
        translation = {"corpus": {}, "translation": {"corpus": {"url": f"{server.url}/pairs.zip"}}}
        assert "pairs.zip fails: 404" in said(doctor(**translation), "fault")[0]
        monkeypatch.setenv("SLURM_JOB_ID", "7")
        report = doctor(**translation)
    assert report["ready"]
    assert "the login node fetches it" in said(report, "warning")[0]


def test_a_web_page_in_place_of_a_file_is_a_warning(doctor, monkeypatch):
    def as_a_page(handler, end=BaseHTTPRequestHandler.end_headers):
        handler.send_header("Content-Type", "text/html; charset=utf-8")
        end(handler)

    monkeypatch.setattr(BaseHTTPRequestHandler, "end_headers", as_a_page)
    with serving({"chats": b"Please sign in."}) as server:
        downloads = {"chats": {"url": f"{server.url}/chats"}}
        report = doctor(downloads=downloads, corpus={"path": "download:chats"})
    assert "answers with a web page" in said(report, "warning")[0]


def test_too_little_room_and_a_missing_parlai_are_named(doctor, monkeypatch):
    Path("model").write_text("weights")
    paper = {"base_model": {"kind": "parlai", "path": "model"}}
    find_spec = software.importlib.util.find_spec
    monkeypatch.setattr("importlib.util.find_spec", lambda n: n != "parlai" and find_spec(n))
    monkeypatch.setattr("psutil.virtual_memory", lambda: Mock(total=1e9))
    monkeypatch.setattr("shutil.disk_usage", lambda _: Usage(2e9))
    parlai, disk, memory = said(doctor(**paper), "fault")
    assert "pip install --no-deps parlai==1.7.2" in parlai
    # Eight checkpoints of 350 MB, and three snapshots of 1.4 GB.
    assert "2.0 GB free. The models take about 2.8 GB, and each training 4.2 GB more" in disk
    assert "has 1.0 GB" in memory
    monkeypatch.setattr("shutil.disk_usage", lambda _: Usage(3e9))
    assert "3.0 GB free" in said(doctor(**paper), "warning")[0]


def test_a_gpu_is_described_and_so_is_what_will_not_fit_on_it(doctor, programs):
    programs(nvidia_smi=printing("Tesla P100, 535.183.01, 16384, 6.0"))
    card = {"device": "cuda", "name": "Tesla P100", "cards": 1, "bytes": 16e9}
    report = doctor(
        found=doctor.facts | card | {"card_bytes_used": 9e9},
        resources={"jobs_per_gpu": 2, "finetune": {"threads": 4096}},
        training={"precision": "bf16"},
    )
    assert (report["device"], report["gpu"], report["driver"]) == (
        "cuda",
        "Tesla P100",
        "535.183.01",
    )
    cores, precision, memory = said(report, "warning")
    assert "2 jobs of 4096 threads" in cores
    assert "no fast bf16" in precision
    assert "2 jobs take 18.0 GB" in memory


def test_a_trial_that_overruns_or_dies_keeps_what_it_had_found(monkeypatch, tmp_path):
    def trial_that(script, seconds):
        path_with(tmp_path / "bin", python=f"""echo '{{"device": "cpu"}}'; {script}""")
        monkeypatch.setattr("sys.executable", str(tmp_path / "bin/python"))
        return software.run_trial({}, seconds)

    assert trial_that("exec sleep 60", 1) == {"device": "cpu", "out_of_time": True}
    assert "signal 9" in trial_that("kill -9 $$", 60)["crash"]


def test_the_trial_reports_a_card_that_torch_cannot_use(monkeypatch):
    monkeypatch.setenv("SLURM_STEP_GPUS", "0")
    monkeypatch.setattr(trial.torch.cuda, "is_available", lambda: False)
    (facts,) = trial.facts({"wants_gpu": True})
    (finding,) = software.device_faults(facts)
    assert (finding.status, finding.text[:25]) == ("fault", "Slurm gave this job a GPU")
    assert "EVENSPEAK_DEVICE=cpu" in finding.remedy


@pytest.fixture
def login_node(programs, doctor, monkeypatch):
    """Run the doctor beside a Slurm, with these settings in the profile."""
    programs(sinfo=SINFO, sacctmgr=printing("  lab", "  teaching"), sbatch='echo "$@" > asked')

    def run(cuda="13.0", **site):
        monkeypatch.setattr(software, "installed_build", lambda: Build("2.13.0", cuda))
        profile = yaml.safe_load((PROJECT / "profiles/slurm/config.yaml").read_text())
        profile["default-resources"] |= {"gpu_partition": "gpu", **site}
        Path("slurm").mkdir(exist_ok=True)
        Path("slurm/config.yaml").write_text(yaml.safe_dump(profile))
        return doctor(resources={"finetune": {"runtime": 9999}})

    return run


def test_a_login_node_needs_no_gpu_and_says_how_to_time_one(login_node, doctor):
    report = login_node(slurm_account="lab", gpu_type="a100")
    assert (report["ready"], report["runs_on"], report["device"]) == (True, "slurm", None)
    everything = " ".join(said(report, "ok"))
    assert "GPU jobs run on a100 in gpu, for at most 2,160 minutes" in everything
    assert "Others run in short, for at most 30 minutes" in everything
    assert "srun --account=lab --partition=gpu --gpus=a100:1 " in everything
    assert {"--test-only", "--time=2160"} <= set(Path("asked").read_text().split())
    assert doctor("--local")["runs_on"] == "machine"


def test_the_request_that_is_tried_has_the_profiles_other_settings(login_node):
    # sinfo lists only this cluster's partitions.
    report = login_node(qos="long", constraint="a100", clusters="other", gpu_partition="theirs")
    assert report["ready"]
    flags = {"--qos=long", "--constraint=a100", "--clusters=other", "--partition=theirs"}
    assert {*flags, "--signal=TERM@60"} <= set(Path("asked").read_text().split())
    assert flags <= set(" ".join(said(report, "ok")).split())


@pytest.mark.parametrize(
    ("site", "fault"),
    [
        ({"slurm_account": "labb"}, "no account 'labb'. Set `slurm_account`"),
        ({"gpu_partition": "gpus"}, "Did you mean 'gpu'?"),
        ({"cpu_partition": "short,long"}, "no partition 'long'. Set `cpu_partition`"),
        ({"gpu_partition": "short"}, "to one of: gpu, plain."),
        ({"gpu_type": "h100"}, "no GPU of the type 'h100'"),
        ({"gpu_type": "a100-mig"}, "executor refuses the name"),
        ({"gpu_partition": "plain", "gpu_type": "a100"}, "have no type"),
        ({"gpu_type": "p100"}, "TORCH=cu126"),
        ({"cuda": None}, "built for the CPU alone"),
    ],
)
def test_each_fault_of_a_cluster_comes_with_its_remedy(login_node, site, fault):
    (found,) = said(login_node(**site), "fault")
    assert fault in found


def test_what_only_slurm_knows_is_passed_on(login_node, programs, doctor):
    programs(sbatch="echo 'sbatch: error: QOSMaxWallDurationPerJobLimit' >&2; exit 1")
    (fault,) = said(login_node(cuda="12.6", gpu_type="p100"), "fault")
    assert "QOSMaxWallDurationPerJobLimit" in fault
    programs(sinfo="exit 1")
    assert "Slurm does not answer" in said(doctor("--profile", "slurm"), "fault")[0]


def test_a_block_pasted_twice_into_the_profile_is_refused(capsys):
    shipped = (PROJECT / "profiles/slurm/config.yaml").read_text()
    Path("mine.yaml").write_text(f"default-resources: {{gpu_type: a100}}\n{shipped}")
    assert main(["doctor", "demo", "--profile", "mine.yaml"]) == 1
    assert "mine.yaml: the key 'default-resources' is repeated" in capsys.readouterr().err


def test_before_a_run_only_what_its_jobs_need_is_checked(programs, tmp_path, monkeypatch):
    programs(sinfo=SINFO)
    monkeypatch.setattr(software, "run_trial", lambda *_: pytest.fail("torch was started"))
    monkeypatch.setattr(software, "installed_build", lambda: Build("2.13.0", "13.0"))
    write_study(tmp_path)

    def faults(executor, conda=False, **resources):
        job = Mock(input={"script": "generate.py"}, resources=resources, is_local=False)
        findings = quick.quick_findings(Study(tiny_config()), [job], executor, conda)
        return [finding.text for finding in findings if finding.status == "fault"]

    assert faults("local", gpu=1) == []
    # A login node may have a card of its own, which no job will use.
    programs(nvidia_smi=printing("Quadro P400, 470.82, 2048"))
    assert faults("local", gpu=0) == faults("slurm", gpu=1, slurm_partition="gpu") == []
    on_p100 = {"gres": "gpu:p100:1", "slurm_partition": "gpu"}
    assert faults("slurm", **on_p100) == ["torch 2.13.0 has no code for a p100."]
    assert faults("slurm", conda=True, **on_p100) == []
    assert faults("slurm", slurm_partition="long") == ["There is no partition 'long'."]
    assert faults("slurm", slurm_partition="long", clusters="other") == []


def test_a_study_stops_before_any_download_if_its_gpu_is_of_no_use(programs, tmp_path):
    programs(nvidia_smi=printing("Tesla P100-PCIE-16GB, 535.183.01, 16384, 6.0"))
    # So that a real card, if this machine has one, is of no use either.
    env = {**os.environ, "CUDA_VISIBLE_DEVICES": "99"}
    with serving({"chats.jsonl": b""}) as server:
        downloads = {"chats": {"url": f"{server.url}/chats.jsonl"}}
        write_study(tmp_path, tiny_config(downloads=downloads, corpus={"path": "download:chats"}))
        done = snakemake(tmp_path, "--resources", "gpu=1", env=env, check=False)
    assert done.returncode
    assert not server.requests
    assert "The study cannot run here:\n  - This machine has a GPU (Tesla P100" in done.stdout
    assert "Traceback" not in done.stdout
    assert not list(tmp_path.glob(".snakemake/locks/*"))
