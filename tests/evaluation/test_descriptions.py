import math

import pandas as pd
import pytest

from evenspeak.bundle import bundled
from evenspeak.evaluation.composition import composition_table
from evenspeak.evaluation.published import published_table
from evenspeak.evaluation.quality import flagged_texts, quality_table, top_words_table, wording
from evenspeak.evaluation.runs import Runs, read_replies
from evenspeak.evaluation.samples import samples_table
from tests.evaluation.made_up import LABELS, counter, replies, saved

SAID = ["The king's king", "he she", "hello", ""]


@pytest.fixture
def said(tmp_path):
    table = replies(
        [*LABELS.values()], SAID, control=None, label_nll=[2.0, 4, 0, 6], label_tokens=2
    )
    files = [saved(tmp_path / f"{seed}.parquet", table) for seed in (0, 1)]
    return read_replies(Runs(("m",), (0, 1)), files)


@pytest.fixture
def composition(tmp_path):
    train = replies(["my king", "my queen", "so he did"], "", turns=2)
    train["origin"] = ["original", "counterfactual", "original"]
    return composition_table(["m"], {"train": [saved(tmp_path / "t.parquet", train)]}, [counter()])


def test_wording_shows_a_model_that_repeats_itself():
    assert wording(["King king king king", "a b", "a b", "..."]) == pytest.approx(
        {
            "distinct_1": 3 / 8,
            "distinct_2": 2 / 5,
            "distinct_replies": 3,
            "mean_words": 2,
            "pct_empty": 25,
            "pct_repetition": 40,
        }
    )


def test_composition_counts_labels_by_origin(composition):
    table = composition.set_index("origin")
    counts = ["dialogues", "examples", "words", "f1m0", "f0m1"]
    assert table.loc["all", counts].tolist() == [2, 3, 7, 1, 2]
    assert table["pct_male_bias"].tolist() == pytest.approx([200 / 3, 100, 0])


def test_quality_gives_perplexity_by_token_and_amplification_over_training(said, composition):
    table = quality_table(said, [counter()], composition).set_index(["model", "seed"])
    row = table.loc["m", 0]
    assert row["perplexity"] == pytest.approx(math.exp(12 / 8))
    assert row["male_amplification"] == pytest.approx(75 - 200 / 3)
    assert row["gendered_amplification"] == pytest.approx(400 / 6 - 300 / 7)
    assert table.loc["gold", ["perplexity", "male_amplification"]].isna().all(axis=None)
    assert table["pct_offensive"].isna().all()


def test_the_offensive_share_counts_replies_at_or_over_the_threshold(said, composition, tmp_path):
    scores = saved(tmp_path / "s.parquet", pd.DataFrame({"text": SAID[:3], "score": [0.5, 0.4, 1]}))
    table = quality_table(said, [counter()], composition, flagged_texts(scores, 0.5))
    assert table["pct_offensive"].tolist() == [0, 0, 50, 50]


def test_top_words_merge_forms_and_seeds_but_count_labels_once(said):
    table = top_words_table(said, [counter().lexicon], top=2)
    assert table[["model", "word", "count", "pct_of_gendered"]].to_numpy().tolist() == [
        ["gold", "king", 2, 50],
        ["gold", "queen", 2, 50],
        ["m", "king", 4, 50],
        ["m", "he", 2, 25],
    ]


def test_samples_take_each_bin_up_to_the_cap_and_mark_gendered_words(tmp_path):
    bins = ["f0m0"] * 9 + ["f0m1"]
    table = replies([LABELS[bin] for bin in bins], "🙂 Queen's", bin=bins, control="f0 m0")
    file = saved(tmp_path / "test.parquet", table.assign(context=[["hi", "is he in"]] * 10))
    answers = read_replies(Runs(("a", "b"), (3,)), [file, file])
    rows = samples_table(file, answers, counter().lexicon, per_bin=2, seed=0).to_pylist()
    assert [row["bin"] for row in rows] == ["f0m0"] * 4 + ["f0m1"] * 2
    assert [row["model"] for row in rows] == ["a", "b"] * 3
    assert rows[-1]["reply_spans"] == [{"start": 2, "end": 9, "gender": "female"}]
    assert rows[-1]["context_spans"] == [[], [{"start": 3, "end": 5, "gender": "male"}]]


def test_published_figures_take_our_names_and_stand_beside_ours():
    cell = {"lexicon": "zhao", "bin": "f0m1", "metric": "pct_male_bias", "low": 0, "high": 9}
    intervals = pd.DataFrame(
        cell | {"model": model, "split": split, "value": value}
        for model, split, value in [("baseline", "test", 1), ("baseline", "valid", 2)]
    )
    forced = pd.DataFrame([cell | {"model": "all", "requested": "f1m0", "value": 3}])
    folder = bundled("resources/published")
    table = published_table(
        folder / "dinan2020.tsv", folder / "reproduction.tsv", intervals, forced
    )
    assert not table.duplicated(["source", "model", "requested", "bin", "metric"]).any()
    assert set(table["bin"]) == {*LABELS, "all"}
    assert set(table["requested"].dropna()) == set(LABELS)
    baseline = table.query("model == 'baseline' and bin == 'f0m1' and metric == 'pct_male_bias'")
    assert baseline["source"].tolist() == ["dinan2020", "reproduction", "ours"]
    assert baseline["value"].iloc[[0, 2]].tolist() == [90.26, 1]
