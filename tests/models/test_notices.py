import logging

import pytest

from evenspeak.models.runtime.hardware import CPU
from evenspeak.models.runtime.job import Workplace
from evenspeak.models.training._notices import report_end
from evenspeak.models.training.finetuning import finetune
from evenspeak.models.training.settings import TrainingSettings
from tests.models.conftest import task_for


@pytest.mark.parametrize(("rate", "warns"), [(1e-9, True), (0.01, False)])
def test_each_validation_is_logged_and_a_warning_comes_early(
    materials, tmp_path, caplog, rate, warns
):
    caplog.set_level(logging.INFO)
    quick = {"max_updates": 16, "validate_every": 0.001, "max_valid_examples": 8, "patience": 99}
    task = task_for(materials, tmp_path / "model", learning_rate=rate, **quick)
    finetune(task, Workplace("run", [CPU], tmp_path))
    lines = caplog.messages
    logged = [line for line in lines if line.startswith("run: update")]
    assert [int(line.split()[2].rstrip(",")) for line in logged] == list(range(17))
    early = [number for number, line in enumerate(lines) if "It goes on" in line]
    # The warm-up takes five updates.
    assert early == ([lines.index(logged[7]) + 1] if warns else [])
    assert "max_epochs" not in caplog.text


@pytest.mark.parametrize(
    ("settings", "warns"), [({}, True), ({"patience": 1}, False), ({"max_updates": 20}, False)]
)
def test_a_run_that_max_epochs_ends_says_so(caplog, settings, warns):
    history = [
        {"update": 10 * epoch, "epoch": epoch, "valid_perplexity": perplexity, "best": epoch == 1}
        for epoch, perplexity in enumerate([90, 30, 31])
    ]
    report_end("run", history, TrainingSettings(max_epochs=2, **settings))
    assert ("`max_epochs: 2` ended run before `patience` did" in caplog.text) == warns
