"""One tiny study on a real Slurm, during which a job is requeued and another runs out of time."""

import math
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from tests.cluster.one_node import ON_THE_CPU, SNAKEMAKE, one_node_slurm
from tests.studies import planned_jobs, tiny_config, write_corpus, write_study
from tests.workflow.projects import copy_project, describe_cluster

pytestmark = pytest.mark.slurm

PATIENCE_SECONDS = 900
OUT_OF_TIME, REQUEUED = "baseline", "bias"


@dataclass(frozen=True)
class Run:
    folder: Path
    output: str
    jobs: list

    def of(self, rule, model=""):
        return jobs_of(self.jobs, rule, model)

    def resumed_from(self, model):
        log = (self.folder / f"results/tiny/logs/finetune/{model}/seed0.log").read_text()
        return [int(update) for update in re.findall(r"Resuming .* from update (\d+)", log)]


def jobs_of(jobs, rule, model=""):
    comment = f"rule_{rule}(_wildcards_{model}.*)?"
    return [job for job in jobs if re.fullmatch(comment, job["Comment"])]


def study_config():
    config = tiny_config(
        downloads={"chats": {"url": "http://127.0.0.1:8000/served.jsonl"}},
        corpus={"path": "download:chats"},
        models={OUT_OF_TIME: {}, REQUEUED: {"control": True}},
    )
    # Long enough to be caught between two checkpoints.
    config["training"].update(max_updates=150, max_epochs=1000, validate_every=10, patience=100)
    config["resources"]["checkpoint_minutes"] = 0.003
    # So that the queue sees a job without a GPU, too.
    config["resources"]["pretrain"]["gpu"] = 0
    return config


def freeze_finetunes(folder, workflow):
    """Stop each fine-tune after its first checkpoint. Slurm wakes a job before it signals it."""
    waiting, deadline = {OUT_OF_TIME, REQUEUED}, time.monotonic() + PATIENCE_SECONDS
    while waiting:
        assert workflow.poll() is None, (folder / "output.txt").read_text()[-6000:]
        assert time.monotonic() < deadline, "the fine-tunes never started"
        for model in list(waiting):
            if any(folder.glob(f"results/tiny/usage/finetune/{model}/*/*/update-*.pt")):
                trainer_of(folder, model).send_signal(signal.SIGSTOP)
                waiting.remove(model)
        time.sleep(0.05)


def trainer_of(folder, model):
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            trains = f"results/tiny/models/{model}/seed0" in process.cmdline()
            if trains and "--base" in process.cmdline() and process.cwd() == str(folder):
                return process
    raise AssertionError(f"the fine-tune of {model} ended before it could be interrupted")


def interrupt(cluster):
    (requeued,) = jobs_of(jobs := cluster.jobs(), "finetune", REQUEUED)
    # What Slurm does to a job that it pre-empts.
    cluster.run("scontrol", "requeue", requeued["JobId"])

    (late,) = jobs_of(jobs, "finetune", OUT_OF_TIME)
    _, minutes, seconds = map(int, late["RunTime"].split(":"))
    # The nearest limit that Slurm, which looks every 30 s, can still give warning of.
    limit = minutes + math.ceil((seconds + 35) / 60)
    cluster.run("scontrol", "update", f"JobId={late['JobId']}", f"TimeLimit={limit}")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = copy_project(tmp_path_factory.mktemp("project"))
    describe_cluster(
        folder,
        slurm_account="lab",
        cpu_partition="cpu-short",
        gpu_partition="gpu-long",
        gpu_type="standin",
    )
    write_study(folder, study_config())
    served = tmp_path_factory.mktemp("served")
    write_corpus(served / "served.jsonl")
    server = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "8000"]
    command = [*ON_THE_CPU, *SNAKEMAKE]

    with (folder / "output.txt").open("w") as file:
        streams = {"stdout": file, "stderr": file}
        with one_node_slurm(tmp_path_factory.mktemp("slurm")) as cluster:
            serving = subprocess.Popen(cluster.command(*server, folder=served), **streams)
            workflow = subprocess.Popen(cluster.command(*command, folder=folder), **streams)
            freeze_finetunes(folder, workflow)
            interrupt(cluster)
            workflow.wait(PATIENCE_SECONDS)
            jobs = cluster.jobs()
        serving.wait()
    output = (folder / "output.txt").read_text()
    assert workflow.returncode == 0, output[-6000:]
    return Run(folder, output, jobs)


def test_the_study_ends_with_figures_and_nothing_left_to_do(run):
    assert (run.folder / "results/tiny/figures/figure1.png").stat().st_size > 0
    assert planned_jobs(run.folder, project=run.folder) == set()


@pytest.mark.parametrize("rule", ["finetune", "generate", "probe"])
def test_training_and_generation_get_a_gpu_of_the_type_and_partition_asked_for(run, rule):
    assert len(run.of(rule)) >= 2
    for job in run.of(rule):
        assert (job["JOB_GRES"], job["Partition"]) == ("gpu:standin:1", "gpu-long")


def test_a_job_that_needs_no_gpu_gets_none(run):
    (job,) = run.of("pretrain")
    assert job["Partition"] == "cpu-short"
    assert not [key for key, value in job.items() if re.search(r"\bgpu[:=]", value)]


def test_each_job_is_charged_to_the_account(run):
    assert {job["Account"] for job in run.jobs} == {"lab"}


def test_two_gpu_jobs_run_at_once(run):
    spans = [(j["StartTime"], j["EndTime"]) for j in run.jobs if j["Partition"] == "gpu-long"]
    spans.sort()
    assert any(later[0] < earlier[1] for earlier, later in pairwise(spans))


def test_downloads_and_small_steps_never_enter_the_queue(run):
    queued = {job["Comment"].removeprefix("rule_").partition("_wildcards")[0] for job in run.jobs}
    assert queued == {"pretrain", "finetune", "generate", "probe"}
    assert {"download", "split", "paper_figure"} <= set(re.findall(r"localrule (\w+):", run.output))


def test_a_job_near_its_time_limit_saves_and_its_retry_goes_on_from_there(run):
    first, retry = run.of("finetune", OUT_OF_TIME)
    (stopped_at,) = re.findall(r"Stopped at update (\d+)", Path(first["StdOut"]).read_text())
    assert run.resumed_from(OUT_OF_TIME) == [int(stopped_at)]
    assert retry["JobState"] == "COMPLETED"


def test_a_retry_asks_for_half_as_much_memory_and_time_again(run):
    (first,), (_, retry) = run.of("finetune", REQUEUED), run.of("finetune", OUT_OF_TIME)
    assert (first["MinMemoryNode"], first["TimeLimit"]) == ("1000M", "00:10:00")
    assert (retry["MinMemoryNode"], retry["TimeLimit"]) == ("1500M", "00:15:00")


def test_a_requeued_job_goes_on_from_its_checkpoint(run):
    (job,) = run.of("finetune", REQUEUED)
    assert (job["Restarts"], job["JobState"]) == ("1", "COMPLETED")
    assert run.resumed_from(REQUEUED)[-1] > 0


def test_nothing_of_the_cluster_is_left(tmp_path):
    with pytest.raises(ZeroDivisionError), one_node_slurm(tmp_path) as cluster:
        cluster.run("sbatch", "--output=/dev/null", "--wrap=sleep 600")
        started = psutil.Process(cluster.holder).children(recursive=True)
        assert {"munged", "slurmctld", "slurmd"} <= {process.name() for process in started}
        raise ZeroDivisionError
    assert not [process for process in started if process.is_running()]
    assert not Path("/etc/slurm/slurm.conf").exists()
