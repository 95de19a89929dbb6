"""On a real Slurm: the doctor, a GPU that is of no use, and two seeds that share one."""

import json
import re
import subprocess
import sys
import time

import pytest

from tests.cluster.one_node import ON_THE_CPU, SNAKEMAKE, one_node_slurm
from tests.cluster.test_slurm import PATIENCE_SECONDS, study_config, trainer_of
from tests.studies import snakemake, write_study
from tests.workflow.projects import copy_project, describe_cluster

pytestmark = pytest.mark.slurm

MODELS = [f"results/tiny/models/baseline/seed{seed}" for seed in (0, 1)]
DOCTOR = (sys.executable, "-m", "evenspeak", "doctor", "study.yaml", "--json")
STREAMS = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with one_node_slurm(tmp_path_factory.mktemp("slurm")) as started:
        yield started


def project_in(folder, gpu_type="standin"):
    config = study_config() | {"corpus": {"path": "chats.jsonl"}, "seeds": [0, 1]}
    config["resources"]["jobs_per_gpu"] = 2
    write_study(copy_project(folder), config)
    describe_cluster(folder, gpu_partition="gpu-brief", gpu_type=gpu_type)
    return folder


def examined(cluster, folder):
    command = cluster.command(*ON_THE_CPU, *DOCTOR, folder=folder)
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)


def test_the_doctor_reads_the_cluster_and_its_command_times_a_node(cluster, tmp_path):
    report = examined(cluster, project_in(tmp_path))
    assert (report["ready"], report["runs_on"]) == (True, "slurm")
    said = " ".join(check["text"] for check in report["checks"])
    assert "GPU jobs run on standin in gpu-brief, for at most 12 minutes" in said
    assert "`sbatch --test-only` accepts" in said

    srun = re.search(r"srun .*(?= evenspeak doctor)", said)[0].split()
    done = subprocess.run(
        cluster.command(*srun, *DOCTOR, folder=tmp_path), stdout=subprocess.PIPE, text=True
    )
    (fault,) = [c for c in json.loads(done.stdout)["checks"] if c["status"] == "fault"]
    assert fault["text"].startswith("Slurm gave this job a GPU")


def test_a_gpu_type_that_the_cluster_lacks_stops_the_study_before_any_job(cluster, tmp_path):
    command = cluster.command(*ON_THE_CPU, *SNAKEMAKE, folder=project_in(tmp_path, "a100"))
    done = subprocess.run(command, **STREAMS)
    assert done.returncode
    assert "gpu-brief has no GPU of the type 'a100'" in done.stdout
    assert not (tmp_path / "results").exists()


@pytest.fixture(scope="module")
def shared(cluster, tmp_path_factory):
    """The folder and the Slurm jobs of two fine-tunes, the first of which was killed once."""
    folder = project_in(tmp_path_factory.mktemp("project"))
    # test_slurm.py sends the pre-training through the queue, which takes twice as long.
    snakemake(folder, "results/tiny/base_model", project=folder)
    command = cluster.command(*ON_THE_CPU, *SNAKEMAKE, "--", *MODELS, folder=folder)
    with (folder / "output.txt").open("w") as file:
        workflow = subprocess.Popen(command, stdout=file, stderr=file)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not any(folder.glob("results/tiny/usage/finetune/baseline/seed0.*/*/update-*.pt")):
            assert workflow.poll() is None, (folder / "output.txt").read_text()[-6000:]
            assert time.monotonic() < deadline, "the fine-tunes never started"
            time.sleep(0.05)
        trainer_of(folder, "baseline").kill()
        assert workflow.wait(PATIENCE_SECONDS) == 0, (folder / "output.txt").read_text()[-6000:]
    return folder, [job for job in cluster.jobs() if "finetune" in job.get("Comment", "")]


def test_two_seeds_are_one_job_with_one_gpu_and_the_threads_and_memory_of_both(shared):
    folder, (first, retry) = shared
    assert all((folder / model).is_dir() for model in MODELS)
    assert first["JOB_GRES"] == retry["JOB_GRES"] == "gpu:standin:1"
    assert (first["CPUs/Task"], first["MinMemoryNode"]) == ("2", "2000M")


def test_the_retry_stays_within_the_partitions_time_limit(shared):
    _, (first, retry) = shared
    assert (first["TimeLimit"], retry["TimeLimit"]) == ("00:10:00", "00:12:00")
    assert (retry["MinMemoryNode"], retry["JobState"]) == ("3000M", "COMPLETED")


def test_both_seeds_go_on_from_their_checkpoints_and_leave_none_behind(shared):
    folder, _ = shared
    for seed in (0, 1):
        log = (folder / f"results/tiny/logs/finetune/baseline/seed{seed}.log").read_text()
        assert re.search(r"Resuming .* from update [1-9]", log)
    assert not list(folder.glob("results/tiny/usage/**/*.unfinished"))


def test_a_step_that_holds_a_gpu_that_torch_cannot_use_stops(cluster, shared):
    folder, _ = shared
    replies = "results/tiny/replies/baseline/seed0/test.parquet"
    command = [*SNAKEMAKE, "--no-hooks", "--retries", "0", "--", replies]
    assert subprocess.run(cluster.command(*command, folder=folder), **STREAMS).returncode
    log = (folder / "results/tiny/logs/generate/baseline/seed0.log").read_text()
    assert "Slurm gave this job a GPU" in log
