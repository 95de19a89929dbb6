"""The GPU path. These tests skip on a machine without a card."""

import os
import signal
from dataclasses import replace

import pytest
import torch

from evenspeak.io.tables import read_table
from evenspeak.models.decoding._one_query import attend_to_runs
from evenspeak.models.decoding.generation import Generator
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.language_model import Example
from evenspeak.models.loading import load_model
from evenspeak.models.runtime.hardware import CPU
from evenspeak.models.runtime.job import Allotment, open_workplace
from evenspeak.models.training._choosing import choose_updater
from evenspeak.models.training._compiled import CompiledUpdater
from evenspeak.models.training.data import load_dataset
from evenspeak.models.training.finetuning import finetune
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.team import Team
from evenspeak.models.training.updater import Updater
from tests.models.conftest import task_for

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
    pytest.mark.filterwarnings("error:.*capturable"),
]

GPU = torch.device("cuda", 0)


@pytest.fixture(autouse=True)
def _nothing_falls_back(caplog):
    yield
    said = " ".join(record.getMessage() for record in caplog.get_records("call"))
    assert "not compiled" not in said and "does not work" not in said


def best_perplexity(task, gpus=1):
    usage = task.checkpoint.with_suffix(".parquet")
    with open_workplace(Allotment(gpus=gpus), usage, [], task.settings) as place:
        assert place.devices[0].type == ("cuda" if gpus else "cpu")
        finetune(task, place)
    return min(read_table(task.checkpoint / "history.parquet")["valid_perplexity"].to_pylist())


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_training_on_a_card_follows_the_cpu(materials, tmp_path, precision, compiled):
    task = task_for(materials, tmp_path / "cpu", max_updates=40, dropout=0, learning_rate=0.003)
    on_card = replace(task, checkpoint=tmp_path / "card")
    on_card = replace(
        on_card, settings=replace(task.settings, precision=precision, compile=compiled)
    )
    assert best_perplexity(on_card) == pytest.approx(best_perplexity(task, gpus=0), rel=0.01)


@pytest.mark.parametrize("kind", [Updater, CompiledUpdater])
@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_a_stopped_training_resumes_on_a_card(materials, tmp_path, monkeypatch, precision, kind):
    settings = {"precision": precision, "compile": kind is CompiledUpdater}
    task = task_for(materials, tmp_path / "unbroken", max_updates=30, **settings)
    expected, update, calls = best_perplexity(task), kind._launch, []

    def signal_at_the_tenth(self, batch, rate):
        calls.append(rate)
        if len(calls) == 10:
            os.kill(os.getpid(), signal.SIGTERM)
        return update(self, batch, rate)

    monkeypatch.setattr(kind, "_launch", signal_at_the_tenth)
    task = replace(task, checkpoint=tmp_path / "broken")
    with pytest.raises(SystemExit):
        best_perplexity(task)
    assert best_perplexity(task) == pytest.approx(expected, rel=0.01)
    assert len(calls) == 30


@pytest.mark.parametrize("compiled", [False, True])
def test_an_update_never_waits_for_the_card_and_its_seed_decides_its_dropout(materials, compiled):
    settings = TrainingSettings(batch_size=16, dropout=0.3, precision="bf16", compile=compiled)
    model = load_model(materials / "base").to(GPU)
    data = load_dataset(model, materials / "train.parquet", settings)
    updater, losses = choose_updater(model, data, settings, Team(GPU)), []
    updater.update(data.examples[:16], 0)
    torch.cuda.set_sync_debug_mode("error")
    try:
        for seed in (1, 2, 1):
            torch.cuda.manual_seed(seed)
            losses.append(updater._launch(data.examples[16:32], 0))
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert losses[0] == losses[2] != losses[1]


def test_a_card_that_really_runs_out_of_memory_gives_the_same_update(materials):
    random = torch.Generator().manual_seed(0)
    batch = [Example(*torch.randint(4, 300, (2, 60), generator=random).numpy()) for _ in range(256)]
    settings, moments = TrainingSettings(dropout=0, clip=0, precision="fp32"), []
    try:
        for _ in ("roomy", "cramped"):
            updater = Updater(load_model(materials / "base").to(GPU), settings)
            updater.update(batch, 1e-3)
            moments.append([updater.optimizer.state[w]["exp_avg"].cpu() for w in updater.weights])
            torch.cuda.empty_cache()
            room = torch.cuda.memory_reserved() + 50e6
            total = torch.cuda.get_device_properties(GPU).total_memory
            torch.cuda.set_per_process_memory_fraction(room / total)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert updater.tokens_per_pass < 256 * 120
    torch.testing.assert_close(*moments, atol=1e-6, rtol=1e-3)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("method", ["greedy", "beam", "sample"])
def test_a_card_gives_the_cpus_replies_and_keeps_the_guarantee(
    materials, trained, method, compiled
):
    examples = read_table(materials / "valid.parquet")
    settings = DecodingSettings(method, max_tokens=24, precision="fp32")
    on_cpu = Generator(trained, settings, CPU)(examples, True)
    settings = replace(settings, compile=compiled)
    on_card = Generator(trained, settings, GPU)(examples, True)
    assert on_card["reply"] == on_cpu["reply"]
    assert on_card["label_nll"] == pytest.approx(on_cpu["label_nll"], abs=1e-3)
    for precision in ("bf16", "fp16"):
        generator = Generator(trained, replace(settings, precision=precision, guarantee=True), GPU)
        bins = [generator.lexicon.count(reply).bin for reply in generator(examples, False)["reply"]]
        assert bins == examples["bin"].to_pylist()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("head", [12, 32])
def test_the_one_query_kernel_equals_torchs_attention(dtype, head):
    random = torch.Generator().manual_seed(0)
    queries, keys, values = (torch.randn(n, 4 * head, generator=random) for n in (6, 400, 400))
    queries, keys, values = (3 * queries).to(dtype), keys.to(dtype), values.to(dtype)
    runs = torch.tensor([[0, 0, 7, 100, 399, 50], [1, 32, 33, 300, 1, 64]])
    expected = attend_to_runs(queries.float(), keys.float(), values.float(), *runs, 4)
    found = attend_to_runs(*(part.to(GPU) for part in (queries, keys, values, *runs)), 4)
    torch.testing.assert_close(found.cpu(), expected.to(dtype))
