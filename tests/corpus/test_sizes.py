"""The sizes of the data, beside those that a config expects."""

import re

from evenspeak.corpus._study.sizes import sizes, sizes_text
from evenspeak.corpus.dialogues import Dialogue, save_dialogues
from evenspeak.corpus.splitting import SplitSettings
from evenspeak.pipeline._config_files import read_config
from evenspeak.pipeline.plans._datasets import DatasetPlan
from evenspeak.pipeline.study import Study
from tests.studies import PROJECT


def saved(path, dialogues, utterances, prefix):
    each, longer = divmod(utterances, dialogues)
    turns = ((f"{prefix}{n}",) * (each + (n < longer)) for n in range(dialogues))
    save_dialogues(path, (Dialogue(said[0], said) for said in turns))
    return path


def test_a_file_of_lights_size_meets_both_configs_and_a_tenth_less_does_not(tmp_path):
    # ParlAI cuts these three sets from the file.
    light = saved(tmp_path / "light", 10_038, 110_877 + 6_623 + 13_272, "light:")
    short = saved(tmp_path / "short", 9_000, 117_000, "light:")

    def text(config, corpus):
        plan = DatasetPlan(Study(read_config(PROJECT / "config" / config)))
        found = sizes({"corpus": corpus}, plan.expected(), SplitSettings(**plan.split))
        return sizes_text(list(found))

    for config in ("config.yaml", "reproduction.yaml"):
        said = text(config, light)
        assert re.search(r"examples +120,734 +120,734 +ok", said)
        assert (said.count(" ok"), "Warning" in said) == (4, False)
    said = text("config.yaml", short)
    assert re.search(r"dialogues +9,000 +10,038 +DIFFERS by -1,038", said)
    assert "Warning" in said


def test_test_dialogues_that_the_corpus_holds_too_are_a_warning(tmp_path):
    tables = {
        "corpus": saved(tmp_path / "corpus", 2, 6, "d"),
        "test_corpus": saved(tmp_path / "test", 5, 15, "d"),
    }
    said = sizes_text(list(sizes(tables, {key: {} for key in tables}, SplitSettings(test=0))))
    assert re.search(r"also in the corpus +2 +0 +DIFFERS", said)
    assert "Warning" in said
