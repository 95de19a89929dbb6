"""What jobs ask for under the Slurm profile and on one machine, read from dry runs."""

import ast
import os
import re
import shlex
import textwrap
from itertools import product

import pytest

from evenspeak.models.runtime.cores import usable_cores
from tests.cluster.one_node import CannotStartError, one_node_slurm
from tests.programs import SLURM, path_with, printing
from tests.studies import PROJECT, snakemake, tiny_config, write_study
from tests.workflow.projects import copy_project, describe_cluster

pytestmark = pytest.mark.xdist_group("placement")

GPU_RULES = {"pretrain", "finetune", "generate", "generate_train", "probe", "sweep_finetune"}


def requests(output):
    """Return each rule's threads and resources."""
    found = {}
    for rule, body in re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)*)", output, re.MULTILINE):
        threads = re.search(r"^    threads: (\d+)", body, re.MULTILINE)
        resources = re.search(r"^    resources: (.*)", body, re.MULTILINE)[1]
        found[rule] = dict(item.split("=", 1) for item in resources.split(", "))
        found[rule]["threads"] = int(threads[1]) if threads else 1
    return found


def with_scontrol(folder, accounting):
    """Return an environment whose `scontrol` describes a cluster that does not exist."""
    scontrol = printing(f"AccountingStorageType = {accounting}")
    sinfo = printing("general*|up|infinite|9000|(null)", "brief|up|20:00|3000|gpu:a100:4")
    programs = dict.fromkeys(SLURM, "exit 1") | {"scontrol": scontrol, "sinfo": sinfo}
    return {**os.environ, "PATH": path_with(folder / "bin", **programs)}


@pytest.fixture(scope="module")
def on_cluster(tmp_path_factory):
    project = write_study(copy_project(tmp_path_factory.mktemp("project")))
    describe_cluster(project, cpu_partition="all", gpu_partition="gpu-long", gpu_type="a100")
    arguments = ["all", "sweep", "--profile", "slurm", "--dry-run", "--set-resources"]
    arguments += ["score_replies:runtime=30", "probe:slurm_partition=spare"]
    arguments += ["--resources", "runtime=20"]
    env = with_scontrol(project, "accounting_storage/none")
    return requests(snakemake(project, *arguments, project=project, env=env).stdout)


def test_only_training_and_generation_ask_for_a_gpu(on_cluster):
    assert {rule for rule, asked in on_cluster.items() if "gpu" in asked} == GPU_RULES
    assert {r for r, asked in on_cluster.items() if asked.get("gpu_model") == "a100"} == GPU_RULES


def test_each_queued_rule_gets_the_partition_of_its_kind_unless_it_names_one(on_cluster):
    partitions = {r: a["slurm_partition"] for r, a in on_cluster.items() if "slurm_partition" in a}
    assert partitions == {
        **dict.fromkeys(GPU_RULES, "gpu-long"),
        "probe": "spare",
        "score_replies": "all",
    }


def test_a_limit_on_runtime_caps_what_jobs_ask_for(on_cluster):
    assert (on_cluster["finetune"]["runtime"], on_cluster["score_replies"]["runtime"]) == (
        "10",
        "20",
    )


@pytest.fixture(scope="module")
def third_attempt(tmp_path_factory):
    """What a dry run prints for three seeds, two to a GPU, in a partition of 20 minutes."""
    config = tiny_config(seeds=[5, 3, 4], models={"cda_bias": {}, "next": {"generated": True}})
    config["resources"]["jobs_per_gpu"] = 2
    project = write_study(copy_project(tmp_path_factory.mktemp("project")), config)
    describe_cluster(project, gpu_partition="brief", gpu_type="a100", slurm_account=1234)
    arguments = ["--profile", "slurm", "--dry-run", "--attempt", "3"]
    arguments += ["--set-resources", "score_replies:runtime=30"]
    env = with_scontrol(project, "accounting_storage/none")
    return snakemake(project, *arguments, project=project, env=env).stdout


def test_a_retry_asks_for_no_more_than_its_partition_allows(third_attempt):
    asked = requests(third_attempt)
    # Unchecked, 10 minutes would have grown to 22.
    assert (asked["pretrain"]["runtime"], asked["pretrain"]["mem_mb"]) == ("20", "2250")
    assert (asked["score_replies"]["runtime"], asked["score_replies"]["mem_mb"]) == ("68", "9000")


def test_under_slurm_seeds_of_one_model_are_queued_together_on_one_gpu(third_attempt):
    groups = dict(re.findall(r"Group job (\S+) .*\n((?:\n|    .*\n)*)", third_attempt))
    seeds = {
        name: set(re.findall(r"wildcards:.* seed=(\d)", jobs)) for name, jobs in groups.items()
    }
    for rule in ("finetune", "generate", "probe"):
        assert (seeds[f"{rule}_next_0"], seeds[f"{rule}_next_1"]) == ({"5", "3"}, {"4"})
    asked = requests(textwrap.dedent(groups["finetune_next_0"]))["finetune"]
    # Snakemake would add up `gpu` and `nodes`. It does add up the memory, to the node's 3000.
    assert not {"gpu", "gpu_model", "nodes"} & set(asked)
    assert (asked["gres"], asked["mem_mb"], asked["runtime"]) == ("gpu:a100:1", "1500", "20")


@pytest.mark.parametrize(
    ("accounting", "command"), [("accounting_storage/slurmdbd", "sacct"), ("(null)", "squeue")]
)
def test_the_profile_keeps_the_defaults_and_asks_whatever_knows_of_jobs(
    accounting, command, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", with_scontrol(tmp_path, accounting)["PATH"])
    monkeypatch.chdir(copy_project(tmp_path))
    from snakemake.cli import parse_args

    _, settings = parse_args(["--profile", "slurm"])
    assert (settings.executor, settings.slurm_status_command) == ("slurm", command)
    assert settings.rerun_incomplete
    assert settings.max_checksum_file_size == 10**12


@pytest.fixture(scope="module")
def on_one_machine(tmp_path_factory):
    """What a dry run prints for two cards, three jobs to each, and four times the real cores."""
    config = tiny_config()
    config["resources"]["jobs_per_gpu"] = 3
    config["resources"]["pretrain"]["gpu"] = 4
    arguments = ["--dry-run", "--printshellcmds", "--resources", "gpu=2"]
    folder = write_study(tmp_path_factory.mktemp("study"), config)
    return snakemake(folder, *arguments, "--cores", str(4 * usable_cores())).stdout


def test_on_one_machine_a_job_takes_one_place_on_a_card_or_whole_cards(on_one_machine):
    asked = requests(on_one_machine)
    # There are six places, and a job that wants more cards than there are gets them all.
    assert (asked["finetune"]["gpu"], asked["pretrain"]["gpu"]) == ("1", "6")
    for script, gpus in (("finetune", 1), ("pretrain", 2)):
        words = shlex.split(re.search(rf"python \S+/{script}.py .*", on_one_machine)[0])
        allotment = ast.literal_eval(words[words.index("--allotment") + 1])
        assert allotment["gpus"] == gpus
        assert allotment["sharing"] == {"jobs_per_gpu": 3, "cards": 2, "grouped": False}


def test_cores_that_the_machine_lacks_start_no_more_gpu_jobs_at_once(on_one_machine):
    cores = usable_cores()
    asked = requests(on_one_machine)
    # Each runs one thread, so as many fit into the promised cores as there are real ones.
    assert {4 * cores // asked[rule]["threads"] for rule in GPU_RULES & set(asked)} == {cores}


def test_the_test_cluster_refuses_a_machine_that_has_a_slurm_config(tmp_path):
    (config := tmp_path / "slurm.conf").write_text("ClusterName=real\n")
    refusal = pytest.raises(CannotStartError, match="already has a Slurm config")
    with refusal, one_node_slurm(tmp_path, configs=[config]):
        pass
    assert list(tmp_path.iterdir()) == [config]


def test_the_picture_in_the_docs_shows_the_papers_rules_and_only_real_edges(tmp_path):
    graph = snakemake(tmp_path, "--rulegraph", config=None).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    real = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph)}

    drawn = set()
    picture = (PROJECT / "docs" / "images" / "dag.dot").read_text()
    for tails, heads, style in re.findall(r"(.+) -> ([^[\n]+)(.*)", picture):
        ends = [re.findall(r"\w+", end) for end in (tails, heads)]
        drawn.update(product(*(reversed(ends) if "dir=back" in style else ends)))
    assert drawn <= real
    assert {rule for edge in drawn for rule in edge} == set(names.values()) - {"all"}
