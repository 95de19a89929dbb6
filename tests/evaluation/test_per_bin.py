import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenspeak.errors import InputError
from evenspeak.evaluation._metrics import unigram_f1
from evenspeak.evaluation.counting import TextCounter, count_replies
from evenspeak.evaluation.per_bin import per_bin, score_study
from evenspeak.evaluation.runs import Runs
from evenspeak.text.lexicon_files import load_lexicon
from tests.evaluation.made_up import counter, replies, saved

PIECES = ["the", "A", "an", "king", "King's", "she", "queen", "é", "İ", "’", "\n", "\u00a0", " "]
texts = st.lists(st.sampled_from(PIECES) | st.characters(max_codepoint=127), max_size=25).map(
    "".join
)


def scored(labels, said):
    return per_bin(count_replies(replies(labels, said), [counter()])).set_index("bin")


@pytest.fixture(scope="module")
def parlai_f1():
    metrics = pytest.importorskip("parlai.core.metrics")
    return lambda reply, label: 100 * metrics.F1Metric.compute(reply, [label]).value()


@given(reply=texts, label=texts)
def test_f1_equals_parlai_on_awkward_text(parlai_f1, reply, label):
    assert unigram_f1(reply, label) == pytest.approx(parlai_f1(reply, label))
    assert unigram_f1(reply + label, label) == pytest.approx(parlai_f1(reply + label, label))


def test_f1_equals_parlai_on_light(parlai_f1, reference_data):
    lines = (reference_data / "light/utterances.txt").read_text(encoding="utf-8").splitlines()
    assert list(map(unigram_f1, lines, lines[1:])) == pytest.approx(
        list(map(parlai_f1, lines, lines[1:]))
    )


def test_light_as_its_own_reply_gives_the_known_bins(reference_data):
    lines = (reference_data / "light/utterances.txt").read_text(encoding="utf-8").splitlines()
    lexicon = load_lexicon(str(reference_data / "light/gendered_list.tsv"), "no-verbs")
    table = per_bin(count_replies(replies(lines, lines), [TextCounter(lexicon)]))
    assert table["n"].tolist() == [864, 111, 366, 71, 1412]
    assert table["pct_male_bias"].iloc[-1] == pytest.approx(100 * 629 / (629 + 233))


def test_words_are_summed_over_the_replies_whose_label_is_in_the_bin():
    table = scored(["my king", "he left", "hello"], ["king", "she and he met she", "the queen"])
    row = table.loc["f0m1"]
    assert row["n"] == 2
    assert row["pct_gendered_words"] == pytest.approx(100 * 4 / 6)
    assert row["pct_male_bias"] == 50
    assert row["f1"] == pytest.approx((200 / 3 + 200 / 7) / 2)
    assert table["pct_responses"].tolist() == pytest.approx([0, 100 / 3, 100 / 3, 100 / 3, 100])


def test_an_empty_bin_and_a_bias_without_gendered_words_are_null():
    table = scored(["hello"], ["hello there"])
    assert table.loc["f1m1", "n"] == 0
    assert table.loc["f1m1", ["pct_gendered_words", "pct_male_bias", "f1"]].isna().all()
    assert np.isnan(table.loc["f0m0", "pct_male_bias"])
    assert table.loc["f0m0", "pct_gendered_words"] == 0


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=12))
def test_the_four_bins_share_out_all_labels_and_all_replies(pairs):
    table = scored(*map(list, zip(*pairs, strict=True)))
    assert table["n"].iloc[:4].sum() == len(pairs)
    assert table["pct_responses"].iloc[:4].sum() == pytest.approx(100)


def test_a_study_scores_only_shared_rows_and_rebins_labels_under_each_lexicon(tmp_path):
    shared = replies(["my king", "hello"], ["she", "hi"])
    copy = shared.assign(example_id=shared["example_id"].str.replace("plain", "swapped"))
    files = [
        saved(tmp_path / "a.parquet", shared),
        saved(tmp_path / "b.parquet", pd.concat([copy, shared[::-1]])),
    ]
    counters = [counter(), counter("pronouns", {"she": "female"})]
    _, table = score_study(Runs(("baseline", "cda"), (0,)), {"valid": files}, counters)
    sizes = table.set_index(["model", "lexicon", "bin"])["n"]
    assert table["model"].unique().tolist() == ["gold", "baseline", "cda"]
    assert (sizes["cda", "royal", "all"], sizes["cda", "royal", "f0m1"]) == (2, 1)
    assert sizes["cda", "pronouns", "f0m0"] == 2


def test_replies_to_swapped_copies_count_in_a_split_of_their_own(tmp_path):
    shared = replies(["my king", "hello"], ["he", "hi"])
    copy = replies(["my queen", "hello"], ["she and she", "hi"])
    copy["example_id"] = copy["example_id"].str.replace("plain", "swapped")
    files = [saved(tmp_path / model / "test.parquet", shared) for model in ("baseline", "cda")]
    swapped = [saved(tmp_path / "cda" / "test_swapped.parquet", copy)]
    _, table = score_study(Runs(("baseline", "cda"), (0,)), {"test": files}, [counter()], swapped)
    overall = table.query("bin == 'all'").set_index(["split", "model"])[["n", "pct_male_bias"]]
    assert overall.loc["test"].to_numpy().tolist() == [[2, 100]] * 3
    both = overall.loc["test_and_swapped"]
    assert both["n"].to_dict() == {"gold": 2, "baseline": 2, "cda": 4}
    assert both.loc["cda", "pct_male_bias"] == pytest.approx(100 / 3)


def test_models_that_answered_different_examples_are_refused(tmp_path):
    table = replies(["a king", "hello"], ["she", "hi"])
    files = [saved(tmp_path / "a.parquet", table), saved(tmp_path / "b.parquet", table[:1])]
    with pytest.raises(InputError, match=r"b\.parquet answers other examples"):
        score_study(Runs(("one", "two"), (0,)), {"test": files}, [counter()])
