"""A GPU that torch cannot use stops a job. The driver and torch's CUDA are stand-ins here."""

import errno
import subprocess
import sys
from contextlib import ExitStack
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from evenspeak.errors import InputError
from evenspeak.io.tables import read_table
from evenspeak.models.packing import Packed
from evenspeak.models.runtime import _cards, hardware
from evenspeak.models.runtime._cards import Build, Card, mend, present_cards
from evenspeak.models.runtime._sharing import SLOTS, Sharing
from evenspeak.models.runtime.hardware import CPU, best_device, claim_devices, lock_cards
from evenspeak.models.runtime.job import Allotment, open_workplace
from evenspeak.pipeline.schema import config_schema
from tests.programs import path_with, printing
from tests.studies import PROJECT

P100 = "Tesla P100-PCIE-16GB, 535.183.01, 16384, 6.0"
CU126 = r"-m pip install torch==[\d.]+\+cu126 --index-url \S+/cu126\n.*make install TORCH=cu126"


@pytest.fixture(autouse=True)
def driver_says(tmp_path, monkeypatch):
    """Start from a machine with no GPU and torch's default build. Call it to add cards."""
    for name in ("STEP_GPUS", "JOB_GPUS", "GPUS_ON_NODE"):
        monkeypatch.delenv(f"SLURM_{name}", raising=False)
    for name in ("CUDA_VISIBLE_DEVICES", "EVENSPEAK_DEVICE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(_cards, "_DEVICE_FILES", tmp_path)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    too_old = "The NVIDIA driver on your system is too old (found version 12020). Please update"
    monkeypatch.setattr(torch.cuda, "init", Mock(side_effect=RuntimeError(too_old)))

    def say(script):
        monkeypatch.setenv("PATH", path_with(tmp_path / "bin", nvidia_smi=script))

    say("echo 'No devices were found'; exit 6")
    return say


def claimed(gpus=1):
    with claim_devices(gpus) as devices:
        return devices


def test_a_machine_with_no_card_uses_the_cpu():
    assert claimed() == [CPU]


def test_a_driver_that_is_too_old_stops_the_job_with_the_command(driver_says):
    driver_says(printing("NVIDIA A100-SXM4-40GB, 535.183.01, 40960, 8.0"))
    with pytest.raises(InputError, match=rf"(?s)A100.*driver 535.183.01.*too old.*{CU126}") as stop:
        claimed()
    assert sys.executable in str(stop.value)
    assert "EVENSPEAK_DEVICE=cpu" in str(stop.value)


@pytest.mark.parametrize("cuda", ["13.0", None])
@pytest.mark.parametrize(
    "grant", [("SLURM_STEP_GPUS", "0"), ("SLURM_JOB_GPUS", "2,3"), ("SLURM_GPUS_ON_NODE", "1")]
)
def test_a_card_that_slurm_granted_is_never_left_idle(grant, cuda, monkeypatch):
    monkeypatch.setenv(*grant)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    with pytest.raises(InputError, match=rf"(?s)Slurm gave this job a GPU.*{CU126}"):
        claimed()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(InputError, match="CUDA_VISIBLE_DEVICES hides it"):
        claimed()


def test_a_p100_for_which_torch_has_no_code_stops_a_job_and_warns_a_command(
    driver_says, monkeypatch, caplog
):
    driver_says(printing(P100.replace("535", "580")))
    facts = {"is_available": True, "device_count": 1, "get_device_capability": (6, 0)}
    for name, value in {**facts, "get_device_name": "Tesla P100"}.items():
        monkeypatch.setattr(torch.cuda, name, Mock(return_value=value))
    error = "CUDA error: no kernel image is available for execution on the device\nCUDA kernel..."
    monkeypatch.setattr(torch, "ones", Mock(side_effect=torch.AcceleratorError(error)))
    with pytest.raises(InputError, match=rf"(?s)Tesla P100.*no code for this card.*{CU126}"):
        claimed()
    assert best_device() == CPU
    assert "TORCH=cu126" in caplog.text


@pytest.mark.parametrize(
    ("gpus", "variables"),
    [
        (0, {"SLURM_STEP_GPUS": "0"}),
        (1, {"SLURM_STEP_GPUS": "0", "EVENSPEAK_DEVICE": "cpu"}),
        (1, {"CUDA_VISIBLE_DEVICES": ""}),
        (1, {"CUDA_VISIBLE_DEVICES": "-1"}),
    ],
)
def test_the_cpu_can_still_be_chosen(gpus, variables, driver_says, monkeypatch):
    driver_says(printing(P100))
    for pair in variables.items():
        monkeypatch.setenv(*pair)
    assert claimed(gpus) == [CPU]


def test_a_mistyped_choice_is_refused(monkeypatch):
    monkeypatch.setenv("EVENSPEAK_DEVICE", "cuda:1")
    with pytest.raises(InputError, match="Set it to cpu or auto"):
        claimed()


def test_cards_are_found_under_an_old_or_a_broken_driver(driver_says, tmp_path, monkeypatch):
    driver_says('case "$1" in *compute_cap*) exit 2;; esac; echo "Tesla V100, 470.82, [N/A]"')
    assert present_cards() == [Card("Tesla V100", "470.82")]
    driver_says("echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18")
    (tmp_path / "nvidiactl").touch()
    assert present_cards() == []
    (tmp_path / "nvidia0").touch()
    assert len(present_cards()) == 1
    # Another job's card, under Slurm's cgroups.
    with monkeypatch.context() as patch:
        patch.setattr(_cards.os, "open", Mock(side_effect=OSError(errno.EPERM, "not permitted")))
        assert present_cards() == []


@pytest.mark.parametrize(
    ("card", "cuda", "remedy"),
    [
        (Card("P100", "580.65", None, 6.0), "13.0", "TORCH=cu126"),
        (Card("Tesla V100-SXM2", "580.65"), "13.0", "TORCH=cu126"),
        (Card("H100", "550.54", None, 9.0), "13.0", "TORCH=cu126"),
        (Card("H100", "580.65", None, 9.0), None, "TORCH=cu130"),
        (Card("B200", "580.65", None, 10.0), "12.6", "TORCH=cu130"),
        (Card("B200", "570.86", None, 10.0), "13.0", "from 570.86 to 580"),
        (Card("P100", "470.82"), "13.0", "from 470.82 to 525"),
        (Card("K80", "470.82", None, 3.7), "13.0", "No build of torch"),
        (Card("P100", "535.18", None, 6.0), "12.6", "needs a restart"),
        (Card("H100", "580.65", None, 9.0), "13.0", "CUDA_VISIBLE_DEVICES names it"),
    ],
)
def test_the_remedy_suits_the_card_and_the_driver(card, cuda, remedy):
    assert remedy in mend(card, Build("2.13.0", cuda))


def test_what_we_say_of_each_build_is_what_torch_says():
    for cuda, machines in torch.cuda.PYTORCH_RELEASES_CODE_CC.items():
        assert Build("", cuda).has_code_before_turing == ({60, 70} <= machines["x86_64"])
    assert max(torch.cuda.PYTORCH_RELEASES_CODE_CC["12.6"]["x86_64"]) < 100
    assert _cards.installed_build().version == torch.__version__


def test_make_and_conda_install_another_build_before_the_pins(tmp_path, monkeypatch):
    record = f'echo "$@" >> {tmp_path}/calls'
    path_with(tmp_path / "bin", python=record)
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path))
    monkeypatch.setenv("EVENSPEAK_TORCH", "cu126")
    monkeypatch.delenv("EVENSPEAK_ENVS", raising=False)
    subprocess.run(["bash", PROJECT / "envs/evenspeak.post-deploy.sh"], check=True)
    first, second, _ = (tmp_path / "calls").read_text().splitlines()
    assert "torch==2.13.0+cu126 --index-url" in first
    assert first.endswith("/cu126")
    assert "requirements.txt" in second

    monkeypatch.delenv("EVENSPEAK_TORCH")
    plan = ["make", "--dry-run", "--always-make", "-C", PROJECT, "install"]
    assert "install-torch" not in subprocess.check_output(plan, text=True)
    commands = subprocess.check_output([*plan, "TORCH=cu126"], text=True)
    assert commands.index("install-torch.sh .venv/bin/python cu126") < commands.index("-r envs/")


def fill(folder, cards, jobs, sharing):
    """Return the card of each of several jobs that start in turn and keep running."""
    with ExitStack() as running:
        return [
            running.enter_context(lock_cards(cards, 1, folder, sharing))[0] for _ in range(jobs)
        ]


def test_jobs_that_share_are_spread_over_the_cards_that_were_granted(tmp_path):
    assert fill(tmp_path, ["0", "1"], 4, Sharing(2, 0, False)) == [0, 1, 0, 1]
    assert fill(tmp_path, ["0", "1", "2"], 3, Sharing(3, 1, False)) == [0, 0, 0]
    assert (
        config_schema()["properties"]["resources"]["properties"]["jobs_per_gpu"]["maximum"] == SLOTS
    )


def test_a_full_card_admits_no_more_and_a_job_alone_shares_with_none(tmp_path, monkeypatch):
    monkeypatch.setattr(hardware.time, "sleep", Mock(side_effect=TimeoutError))
    pairs = Sharing(2, 0, False)
    with pytest.raises(TimeoutError):
        fill(tmp_path, ["0"], 3, pairs)
    with lock_cards(["0", "1"], 1, tmp_path):
        assert fill(tmp_path, ["0", "1"], 2, pairs) == [1, 1]
    with lock_cards(["0", "1"], 2, tmp_path, pairs), pytest.raises(TimeoutError):
        fill(tmp_path, ["0", "1"], 1, pairs)


def test_jobs_on_one_card_divide_its_energy(tmp_path, monkeypatch):
    monkeypatch.setattr(hardware, "_visible_cards", lambda: ["0"])
    monkeypatch.setattr(hardware, "require_working", Mock())
    monkeypatch.setattr(torch.cuda, "set_device", Mock())
    monkeypatch.setattr("evenspeak.cost.meter.Cards", lambda _: Mock(kwh_since_last=lambda _: 6.0))
    allotment = Allotment(sharing=Sharing(3, 0, False))
    with ExitStack() as running:
        for name in "abc":
            running.enter_context(open_workplace(allotment, tmp_path / f"{name}.parquet", []))
    energy = [read_table(tmp_path / f"{name}.parquet")["gpu_kwh"][0].as_py() for name in "abc"]
    # They end in reverse order, and each reads the meter as it ends.
    assert energy == [6, 3, 2]


def test_a_batch_reaches_a_card_from_pinned_memory(monkeypatch):
    pinned, sent = [], []
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda self: pinned.append(self) or self)
    monkeypatch.setattr(torch.Tensor, "to", lambda self, *_, **__: sent.append(self) or self)
    Packed([np.arange(3), np.arange(2)], torch.device("cuda", 0))
    assert sent and list(map(id, sent)) == list(map(id, pinned))


@pytest.mark.parametrize(
    ("capability", "expected"), [((6, 0), "fp32"), ((7, 0), "fp16"), ((8, 0), "bf16")]
)
def test_auto_narrows_the_precision_only_on_tensor_cores(monkeypatch, capability, expected):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert hardware.choose_precision("auto", torch.device("cuda", 0)) == expected
