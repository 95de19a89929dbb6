"""The compiled update and the fixed-size cache, as far as a CPU can run them."""

import logging
import os
import signal
from dataclasses import replace
from itertools import pairwise
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from evenspeak.io.tables import read_table
from evenspeak.models.decoding import _fixed_cache, search
from evenspeak.models.decoding.generation import Generator
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.language_model import Example
from evenspeak.models.loading import load_model
from evenspeak.models.runtime.hardware import CPU
from evenspeak.models.runtime.job import Workplace
from evenspeak.models.training import _choosing
from evenspeak.models.training._adam import Adam, CapturableAdam
from evenspeak.models.training._compiled import CompiledUpdater
from evenspeak.models.training._shapes import NO_LABEL, Shapes
from evenspeak.models.training.data import load_dataset
from evenspeak.models.training.finetuning import finetune
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.team import Team
from evenspeak.models.training.updater import Updater
from tests.models.conftest import task_for

SETTINGS = TrainingSettings(batch_size=8, dropout=0, clip=0.1, precision="fp32", compile=True)


def updater_for(materials, settings):
    model = load_model(materials / "base")
    data = load_dataset(model, materials / "train.parquet", settings)
    return _choosing.choose_updater(model, data, settings, Team(CPU)), data.examples


@given(st.lists(st.tuples(st.integers(1, 512), st.integers(1, 128)), min_size=1), st.data())
def test_any_batch_is_padded_within_the_bounds_that_attention_is_told(lengths, draws):
    examples = [Example(np.full(c, 7, np.int32), np.full(n, 9, np.int32)) for c, n in lengths]
    size = draws.draw(st.integers(1, min(40, len(examples))))
    shapes = Shapes.plan(examples, size)
    batch = draws.draw(st.lists(st.sampled_from(examples), min_size=1, max_size=size))
    shape = shapes.fit(batch)
    context, reply, labels = shapes.unpack(torch.from_numpy(shapes.pack(batch, shape)), shape)
    assert len(shapes.sizes) <= 12
    assert labels[labels != NO_LABEL].tolist() == [t for e in batch for t in e.label]
    for row, side in ((context, 0), (reply, 1)):
        found = [stop - start for start, stop in pairwise(row.starts.tolist())]
        assert found[: len(batch)] == [len(example[side]) for example in batch]
        assert sum(found) == shape[side] and min(found) >= 1 and max(found) <= row.longest
        assert row.positions.max() < max(found[: len(batch)])


def test_short_and_oversized_batches_give_the_plain_update(materials, compiler):
    compiled, examples = updater_for(materials, SETTINGS)
    plain, _ = updater_for(materials, replace(SETTINGS, compile=False))
    compiled.shapes = replace(compiled.shapes, sizes=compiled.shapes.sizes[:-1])
    longest = [max(examples, key=lambda e: len(e.context) + len(e.label))] * 8
    assert compiled.shapes.fit(longest) not in compiled.shapes.sizes
    for batch in (examples[:8], examples[8:9], longest, examples[20:28]):
        assert compiled.update(batch, 1e-3) == pytest.approx(plain.update(batch, 1e-3), abs=1e-4)

    # A job that comes back on another kind of device takes over the other optimiser's state.
    states = [torch.utils._pytree.tree_map_only(torch.Tensor, torch.clone, u.state_dict())
              for u in (plain, compiled)]  # fmt: skip
    assert [state["optimizer"]["state"][0]["step"] for state in states] == [4, 4]
    compiled.load_state_dict(states[0])
    plain.load_state_dict(states[1])
    for batch in (examples[30:38], examples[40:48]):
        assert compiled.update(batch, 1e-2) == pytest.approx(plain.update(batch, 1e-2), abs=1e-4)


@pytest.mark.parametrize("kind", [Adam, CapturableAdam])
def test_a_weight_that_gets_no_gradient_does_not_change_the_rate_of_the_others(kind):
    unused, used = (torch.nn.Parameter(torch.zeros(1)) for _ in range(2))
    optimizer = kind([unused, used])
    optimizer.set_rate(0.01)
    for _ in range(30):
        used.grad = torch.ones(1)
        optimizer.correct_bias()
        optimizer.step()
    # Under a constant gradient, each of Adam's steps is as long as its rate.
    assert used.item() == pytest.approx(-0.3, rel=1e-4)


@pytest.mark.filterwarnings("error:.*capturable")
def test_torch_lets_the_step_be_recorded_and_warns_of_no_other(materials, monkeypatch):
    monkeypatch.setattr(torch, "compile", lambda function, **_: function)
    updater, examples = updater_for(materials, SETTINGS)
    stream = Mock(is_capturing=Mock(return_value=False))
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "current_stream", lambda: stream)

    def record(step):
        stream.is_capturing.return_value = True
        step()
        stream.is_capturing.return_value = False
        return step

    monkeypatch.setattr(updater._recorder, "record", record)
    for _ in range(2):
        updater.update(examples[:8], 0)
    assert stream.is_capturing.call_count == 3


def test_a_stopped_compiled_training_ends_in_the_same_weights(
    materials, tmp_path, monkeypatch, compiler
):
    def weights(name):
        task = task_for(
            materials, tmp_path / name, max_updates=8, max_valid_examples=8, compile=True
        )
        finetune(task, Workplace(name, [CPU], tmp_path))
        return (task.checkpoint / "model.safetensors").read_bytes()

    expected, launch, calls = weights("unbroken"), CompiledUpdater._launch, []

    def signal_at_the_third(self, batch, rate):
        calls.append(rate)
        if len(calls) == 3:
            os.kill(os.getpid(), signal.SIGTERM)
        return launch(self, batch, rate)

    monkeypatch.setattr(CompiledUpdater, "_launch", signal_at_the_third)
    with pytest.raises(SystemExit):
        weights("broken")
    assert weights("broken") == expected
    assert len(calls) == 8


def test_without_a_compiler_training_goes_on_with_a_notice(materials, monkeypatch, caplog):
    def no_compiler(graph, inputs):
        raise FileNotFoundError("No such file or directory: 'g++'")

    compile = torch.compile
    monkeypatch.setattr(torch, "compile", lambda f, **kw: compile(f, backend=no_compiler, **kw))
    updater, examples = updater_for(materials, SETTINGS)
    plain, _ = updater_for(materials, replace(SETTINGS, compile=False))
    assert "torch.compile does not work here" in caplog.text and "g++" in caplog.text
    assert updater.update(examples[:8], 0) == pytest.approx(plain.update(examples[:8], 0), abs=1e-4)


def test_nothing_is_compiled_unasked_and_a_refusal_gives_its_reason(materials, caplog):
    caplog.set_level(logging.INFO)
    assert type(updater_for(materials, TrainingSettings(batch_size=1))[0]) is Updater
    assert "compile" not in caplog.text
    assert type(updater_for(materials, replace(SETTINGS, batch_size=500))[0]) is Updater
    assert "not compiled, since a batch is too large" in caplog.text


@pytest.mark.parametrize(
    ("capability", "batch_size", "expected"),
    [((9, 0), 20, "fp32"), ((9, 0), 64, "auto"), ((8, 0), 20, "auto")],
)
def test_auto_takes_fp32_only_for_small_batches_on_an_h100(
    materials, monkeypatch, capability, batch_size, expected
):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    monkeypatch.setattr(_choosing, "Updater", lambda model, settings, team: settings.precision)
    model, team = load_model(materials / "base"), Team(torch.device("cuda", 0))
    settings = TrainingSettings(batch_size=batch_size)
    assert _choosing.choose_updater(model, None, settings, team) == expected


@pytest.mark.parametrize("method", ["greedy", "beam", "sample"])
def test_the_fixed_cache_and_rarer_looks_change_no_reply(
    materials, trained, monkeypatch, caplog, method
):
    examples = read_table(materials / "valid.parquet").slice(0, 20)
    settings = DecodingSettings(method, max_tokens=16, batch_size=12, precision="fp32")
    expected = Generator(trained, settings, CPU)(examples, False)["reply"]
    assert len(set(expected)) > 2

    monkeypatch.setattr(_fixed_cache, "_ROWS_A_GRAPH", 5)
    monkeypatch.setattr(search._Scorer, "looks", property(lambda self: self._steps % 4 == 0))
    generator = Generator(trained, replace(settings, compile=True), CPU)
    # The second call needs larger caches, and the third uses them again.
    for count in (3, 20, 7):
        assert generator(examples.slice(0, count), False)["reply"] == expected[:count]
    with torch.no_grad():
        generator.model.decoder.layers[0].fc2.weight.neg_()
    assert generator(examples, False)["reply"] != expected
    assert not caplog.text
