"""The study that `snakemake smoke` runs. test_paper_path.py checks its jobs."""

import re
import runpy

import pytest

from evenspeak.io.tables import read_frame
from evenspeak.pipeline import job
from evenspeak.pipeline._config_files import read_config
from evenspeak.pipeline.plans._smoke import smoke_config
from evenspeak.pipeline.study import Study
from tests.studies import PROJECT

pytestmark = pytest.mark.xdist_group("finished_study")


def test_the_smoke_study_is_small_and_apart_but_has_the_studys_files_and_settings():
    config = read_config(PROJECT / "config/reproduction.yaml") | {"seeds": [3, 4]}
    config["models"]["cda"]["max_updates"] = 9000
    config["models"]["bias"]["max_updates"] = 7
    study = Study(config)
    smoke = Study(smoke_config(study))
    assert study.config == Study(config).config
    assert (smoke.path(""), smoke.seeds) == ("results/reproduction-smoke/", [3])
    assert smoke.source("download:light") == study.source("download:light")
    assert smoke.config["corpus"]["sample"] == 300
    for source in ("original", "test_corpus", "positive"):
        assert smoke.dialogues(source).endswith(".sample.parquet")
    for model in study.models:
        short = {"max_updates": 7 if model == "bias" else 200, "max_valid_examples": 100}
        assert smoke.training(model) == study.training(model) | short


def test_it_ends_with_the_sizes_and_each_models_perplexity(
    finished_study, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(job, "run_job", lambda main: None)
    main = runpy.run_path(str(PROJECT / "workflow/scripts/report/smoke.py"))["main"]
    (check := tmp_path / "data_check.txt").write_text("The sizes.\n")
    main([check, training := finished_study.results / "metrics/training.parquet"], on_light=False)
    said = capsys.readouterr().out
    assert "The sizes." in said and "DailyDialog" not in said
    for row in read_frame(training).itertuples():
        figures = f"{row.updates} +{row.base_perplexity:,.2f} +{row.best_perplexity:,.2f}"
        assert re.search(f"^{row.model} +{figures}", said, re.MULTILINE)
