import errno
import fcntl
import multiprocessing
import os
import random
import signal
import socket
import time
from dataclasses import replace
from unittest.mock import Mock

import pytest
import torch

from evenspeak.errors import InputError
from evenspeak.io import resume
from evenspeak.io.tables import read_table
from evenspeak.models.decoding import tables
from evenspeak.models.runtime._sharing import Sharing
from evenspeak.models.runtime.hardware import CPU, lock_cards
from evenspeak.models.runtime.job import Allotment, Workplace, open_workplace
from evenspeak.models.training.finetuning import finetune
from evenspeak.models.training.snapshots import Snapshots
from evenspeak.models.training.updater import Updater
from tests.models.conftest import task_for

# A server that has imported torch once forks each job, which a fresh interpreter takes seconds for.
JOBS = multiprocessing.get_context("forkserver")
JOBS.set_forkserver_preload(["evenspeak.models.training.finetuning", "torch._dynamo"])


def start_job(task, minutes):
    place = Workplace("test", [CPU], task.checkpoint.parent / "unfinished", minutes)
    place.folder.mkdir(exist_ok=True)
    job = JOBS.Process(target=finetune, args=(task, place))
    job.start()
    return job


def saved_update(folder):
    return max((int(p.stem[7:]) for p in folder.glob("unfinished/update-*.pt")), default=0)


def wait_for(condition, job):
    deadline = time.monotonic() + 120
    while not condition():
        assert job.is_alive() and time.monotonic() < deadline
        time.sleep(0.002)


def finish(task):
    job = start_job(task, minutes=10)
    job.join()
    assert job.exitcode == 0
    history = read_table(task.checkpoint / "history.parquet").drop_columns("seconds")
    return (task.checkpoint / "model.safetensors").read_bytes(), history.to_pydict()


@pytest.fixture(scope="module")
def task(materials, tmp_path_factory):
    checkpoint = tmp_path_factory.mktemp("unbroken") / "model"
    return task_for(materials, checkpoint, max_updates=45, context_tokens=12, balance_bins=0.5)


@pytest.fixture(scope="module")
def unbroken(task):
    return finish(task)


def test_kills_at_random_moments_end_in_the_weights_of_an_unbroken_run(task, unbroken, tmp_path):
    task, draw = replace(task, checkpoint=tmp_path / "model"), random.Random(0)
    for _ in range(4):
        # Saving after every update, so that many kills fall inside a save.
        before, job = saved_update(tmp_path), start_job(task, minutes=0)
        wait_for(lambda before=before: saved_update(tmp_path) > before + 1, job)
        time.sleep(draw.uniform(0, 0.05))
        job.kill()
        job.join()
        assert not task.checkpoint.exists()
        state = Snapshots(tmp_path / "unfinished", 0).load()
        assert state["progress"]["updates"] == saved_update(tmp_path) > before
    assert finish(task) == unbroken


def test_sigterm_stops_a_job_and_a_truncated_save_falls_back(task, unbroken, tmp_path):
    task = replace(task, checkpoint=tmp_path / "model")
    job = start_job(task, minutes=0)
    wait_for(lambda: saved_update(tmp_path) > 3, job)
    os.kill(job.pid, signal.SIGTERM)
    job.join()
    assert job.exitcode == 128 + signal.SIGTERM
    older, newest = sorted(tmp_path.glob("unfinished/update-*.pt"))
    newest.write_bytes(newest.read_bytes()[:-1000])
    assert Snapshots(older.parent, 0).load()["progress"]["updates"] == int(older.stem[7:])
    assert finish(task) == unbroken


def test_sigterm_saves_although_no_save_is_due(task, tmp_path, monkeypatch):
    task, update = replace(task, checkpoint=tmp_path / "model"), Updater.update

    def signal_at_the_third(self, batch, rate):
        if self.optimizer.state[self.weights[0]].get("step") == 2:
            os.kill(os.getpid(), signal.SIGTERM)
        return update(self, batch, rate)

    monkeypatch.setattr(Updater, "update", signal_at_the_third)
    with pytest.raises(SystemExit):
        finetune(task, Workplace("test", [CPU], tmp_path, checkpoint_minutes=10))
    assert Snapshots(tmp_path, 0).load()["progress"]["updates"] == 3


def test_a_checkpoint_that_cannot_be_read_just_now_is_kept(tmp_path, monkeypatch):
    snapshots = Snapshots(tmp_path, 0)
    snapshots.save(1, {"weights": torch.ones(3)})
    with monkeypatch.context() as patch, pytest.raises(OSError, match="Stale"):
        patch.setattr("zipfile.ZipFile.testzip", Mock(side_effect=OSError(errno.ESTALE, "Stale")))
        snapshots.load()
    assert snapshots.load()["weights"].all()


def test_a_checkpoint_with_a_changed_byte_is_not_resumed(tmp_path):
    snapshots = Snapshots(tmp_path, 0)
    for update in (1, 2):
        snapshots.save(update, {"weights": torch.full((10_000,), float(update))})
    newest = max(tmp_path.iterdir())
    content = bytearray(newest.read_bytes())
    content[len(content) // 2] ^= 1
    newest.write_bytes(content)
    assert snapshots.load()["weights"][0] == 1
    snapshots.save(3, {})
    assert sorted(file.stem[-1] for file in tmp_path.iterdir()) == ["1", "3"]


def test_a_full_disk_during_a_save_loses_nothing(tmp_path, caplog):
    resource = pytest.importorskip("resource")
    snapshots = Snapshots(tmp_path, 0)
    snapshots.save(1, {"weights": torch.ones(100_000)})
    # The kernel refuses the write part-way, as it does on a full disk.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        for update in (2, 3, 4):
            snapshots.save(update, {"weights": torch.zeros(100_000)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert os.strerror(errno.EFBIG) in caplog.text
    assert [file.name for file in tmp_path.iterdir()] == ["update-0000000001.pt"]
    assert snapshots.load()["weights"].all()


def test_work_on_other_data_or_settings_is_never_resumed(tmp_path):
    data, usage = tmp_path / "data", tmp_path / "usage/job.parquet"

    def earlier_work(content, setting):
        data.write_text(content)
        with (
            pytest.raises(KeyboardInterrupt),
            open_workplace(Allotment(), usage, [data], setting) as place,
        ):
            found = (place.folder / "work").exists()
            (place.folder / "work").touch()
            raise KeyboardInterrupt
        return found

    attempts = [("a", 0.1), ("b", 0.1), ("a", 0.2), ("a", 0.1)]
    assert [earlier_work(*attempt) for attempt in attempts] == [False, False, False, True]


def test_two_processes_cannot_run_one_job(tmp_path, monkeypatch):
    monkeypatch.setattr(resume, "_LOCK_WAIT_SECONDS", 0)
    with (
        resume.resume_folder(tmp_path / "job", "key"),
        pytest.raises(InputError, match="Another process"),
        resume.resume_folder(tmp_path / "job", "key"),
    ):
        pass


def test_snapshots_of_old_settings_go_once_the_new_ones_have_their_own(tmp_path):
    root = tmp_path / "job.unfinished"
    for key in ("first", "second", "third"):
        with resume.resume_folder(root, key, keep=True) as folder:
            Snapshots(folder, 0).save(1, {})
    assert [file.parent.name for file in root.glob("*/*")] == ["third"]
    # A folder that a caller chose may have any neighbours.
    Snapshots(tmp_path / "mine", 0).save(1, {})
    assert root.exists()


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK], ids=["lustre", "nfs"])
def no_flock(request, monkeypatch):
    monkeypatch.setattr(fcntl, "flock", Mock(side_effect=OSError(request.param, "no flock")))
    monkeypatch.setattr(resume, "_LEASE_SECONDS", 0.3)


@pytest.mark.usefixtures("no_flock")
def test_without_flock_a_job_killed_on_another_node_does_not_bar_its_retry(tmp_path):
    with resume.resume_folder(tmp_path / "job", "key", keep=True):
        left = {file: file.read_text() for file in tmp_path.glob("job.*")}
    assert any(socket.gethostname() in text for text in left.values())
    for file, text in left.items():
        file.write_text(text.replace(socket.gethostname(), "another-node"))
    with resume.resume_folder(tmp_path / "job", "key") as folder:
        assert folder.is_dir()


@pytest.mark.usefixtures("no_flock")
def test_without_flock_a_running_job_keeps_its_lock_past_the_lease(tmp_path, monkeypatch):
    monkeypatch.setattr(resume, "_LEASE_SECONDS", 1.2)
    monkeypatch.setattr(resume, "_LOCK_WAIT_SECONDS", 1.5)
    with (
        resume.resume_folder(tmp_path / "job", "key"),
        pytest.raises(InputError, match="Another process"),
        resume.resume_folder(tmp_path / "job", "key"),
    ):
        pass


def test_a_seed_keeps_its_work_until_all_in_its_slurm_job_have_succeeded(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    allotment = Allotment(gpus=0, sharing=Sharing(2, 0, grouped=True))
    quick, slow = (tmp_path / f"usage/seed{seed}.parquet" for seed in (0, 1))
    with pytest.raises(SystemExit), open_workplace(allotment, slow, []):
        with open_workplace(allotment, quick, []) as place:
            (place.folder / "work").touch()
        raise SystemExit
    monkeypatch.setenv("SLURM_JOB_ID", "retry")
    with open_workplace(allotment, slow, []), open_workplace(allotment, quick, []) as place:
        assert (place.folder / "work").exists()
    assert not list(tmp_path.glob("usage/*.unfinished"))
    assert len(read_table(quick)) == 2


def test_each_job_gets_a_card_of_its_own(tmp_path):
    with lock_cards(["3", "5"], 1, tmp_path) as first:
        # Another user of card 5 lists it first.
        with lock_cards(["3", "5"], 1, tmp_path) as second:
            assert (first, second) == ([0], [1])
        with lock_cards(["5", "3"], 1, tmp_path) as third:
            assert third == [0]
    with lock_cards(["3", "5"], 2, tmp_path) as both:
        assert both == [0, 1]


def test_generation_goes_on_from_its_last_whole_part(materials, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "PART_ROWS", 10)
    examples, replies = materials / "valid.parquet", tmp_path / "valid.parquet"
    place, asked = Workplace("test", [CPU], tmp_path), []

    def echo(batch, _):
        asked.append(batch["example_id"][0].as_py())
        if len(asked) == 4:
            raise KeyboardInterrupt
        return {"reply": batch["label"].to_pylist()}

    with pytest.raises(KeyboardInterrupt):
        tables.reply_to_table(echo, examples, replies, place)
    assert not replies.exists()
    (tmp_path / "valid-000001.parquet").write_bytes(b"PAR1 cut short")
    tables.reply_to_table(echo, examples, replies, place)
    assert asked[4:6] == [asked[1], asked[3]]
    assert read_table(replies)["reply"] == read_table(examples)["label"]
