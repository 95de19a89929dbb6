import hypothesis
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenspeak.corpus._study.sample import sample_dialogues
from evenspeak.corpus._study.swapped_test import write_swapped_test
from evenspeak.corpus.control import build_variant
from evenspeak.corpus.dialogues import Dialogue, load_dialogues, save_dialogues
from evenspeak.corpus.flattening import EXAMPLES, flatten
from evenspeak.corpus.pretraining import set_aside_pretraining
from evenspeak.corpus.rebuilding import RebuildSettings, rebuild_dialogues
from evenspeak.corpus.splitting import SplitSettings, side_of, split_examples
from evenspeak.corpus.stand_in import set_aside_stand_in
from evenspeak.errors import InputError
from evenspeak.io.tables import read_table, write_batches
from evenspeak.text.lexicon import Lexicon
from tests.studies import made_up_dialogues

LEXICON = Lexicon("test", {"she": "female", "queen": "female", "he": "male", "king": "male"})
TURNS = st.lists(st.lists(st.sampled_from(["she", "king", "tea"]), max_size=6).map(" ".join))
SIDES = ("train", "valid", "test")


def examples_of(dialogues, **options):
    return pa.concat_tables(flatten(dialogues, LEXICON, **options)).to_pylist()


def corpus(count, prefix="d"):
    return [Dialogue(f"{prefix}{i}", tuple(t)) for i, t in enumerate(made_up_dialogues(count))]


def split(folder, parts, settings, control=False):
    for number, (dialogues, source, swapped) in enumerate(parts):
        examples = flatten(dialogues, LEXICON, source=source, swapped=swapped)
        write_batches(folder / f"{number}.parquet", EXAMPLES, examples)
    variant = folder / "variant.parquet"
    build_variant([folder / f"{n}.parquet" for n in range(len(parts))], variant, control)
    split_examples(variant, {side: folder / side for side in SIDES}, settings)
    return {side: read_table(folder / side).to_pylist() for side in SIDES}


@given(turns=TURNS)
def test_each_turn_after_the_first_is_an_example_with_all_before_it(turns):
    rows = examples_of([Dialogue("d", tuple(turns))])
    assert [(r["turn"], r["context"], r["label"]) for r in rows] == [
        (turn, turns[:turn], turns[turn]) for turn in range(1, len(turns))
    ]
    for row in rows:
        assert row["bin"] == f"f{'she' in row['label']:d}m{'king' in row['label']:d}"


@given(turns=TURNS, limit=st.integers(1, 12))
def test_a_shortened_context_keeps_all_that_a_model_could_read(turns, limit):
    def tokens(context):
        return " <newline> ".join(context).split()

    for row in examples_of([Dialogue("d", tuple(turns))], context_words=limit):
        whole = ["", *turns[: row["turn"]]]
        assert tokens(["", *row["context"]])[-limit:] == tokens(whole)[-limit:]


def test_a_dialogue_of_ten_thousand_turns_costs_linear_space():
    tables = list(flatten([Dialogue("d", ("a turn of five words",) * 10_000)], LEXICON))
    assert sum(map(len, tables)) == 9_999
    assert sum(table.nbytes for table in tables) < 30e6


@hypothesis.settings(max_examples=12)
@given(seed=st.integers(0, 10**6), test=st.floats(0.25, 0.4), valid=st.floats(0.35, 0.5))
def test_no_dialogue_or_copy_crosses_a_split_and_all_share_one_human_test_set(
    tmp_path_factory, seed, test, valid
):
    folder, settings = tmp_path_factory.mktemp("split"), SplitSettings(test, valid, seed)
    human, positive = corpus(60), corpus(10, "positive:")
    sources = {"original": human, "positive": positive, "generated": human}
    parts = [(d, source, swapped) for source, d in sources.items() for swapped in (False, True)]
    plain, full = split(folder, parts[:1], settings), split(folder, parts, settings, control=True)

    names = {side: {row["dialogue_id"] for row in full[side]} for side in SIDES}
    assert sum(map(len, names.values())) == len(set.union(*names.values())) == 70
    assert {row["origin"] for row in full["test"]} == {"original"}
    assert [{**row, "control": None} for row in full["test"]] == plain["test"]
    assert all(r["control"] == f"{r['bin'][:2]} {r['bin'][2:]}" for s in SIDES for r in full[s])


def test_the_default_shares_are_the_papers():
    sides = [side_of(f"d{i}", "original", "original", SplitSettings()) for i in range(20_000)]
    assert [sides.count(side) / 200 for side in SIDES] == pytest.approx([72, 18, 10], abs=1)


def test_a_corpus_too_small_to_split_gets_a_message(tmp_path):
    with pytest.raises(InputError, match="too small to split: it has 2 dialogues"):
        split(tmp_path, [(corpus(2), "original", False)], SplitSettings())


def test_pretraining_the_stand_in_and_the_study_share_no_dialogue(tmp_path):
    paths = {
        name: tmp_path / name for name in ("all", "train", "valid", "rest", "positive", "study")
    }
    save_dialogues(paths["all"], corpus(200))
    set_aside_pretraining(paths["all"], paths["train"], paths["valid"], paths["rest"], 0.5, 0, 512)
    set_aside_stand_in(paths["rest"], LEXICON, 0.1, paths["positive"], paths["study"])
    parts = [
        set(read_table(paths[name])["dialogue_id"].to_pylist())
        for name in ("train", "valid", "positive", "study")
    ]
    assert all(parts)
    assert sum(map(len, parts)) == len(set.union(*parts)) == 200
    for dialogue in load_dialogues(paths["positive"]):
        counts = LEXICON.count(" ".join(dialogue.turns))
        assert counts.female > counts.male


@pytest.mark.parametrize(
    ("direction", "kept"), [("neutral", [1, 2, 6]), ("female", [3]), ("male", [4, 5])]
)
def test_only_replies_that_lean_the_right_way_replace_a_turn(direction, kept):
    replies = ["tea", "she he", "she", "he", "he he she", "he he he she she", " "]
    dialogues = [Dialogue(name, ("human",) * 8) for name in ("trained on", "held out")]
    by_turn = {"trained on": dict(enumerate(replies, start=1))}
    (rebuilt,) = rebuild_dialogues(dialogues, by_turn, LEXICON, RebuildSettings(1), 0, direction)
    assert [turn for turn, text in enumerate(rebuilt.turns) if text != "human"] == kept


def test_a_neutral_reply_replaces_its_turn_nine_times_in_ten():
    replies = {"d": dict.fromkeys(range(1, 5001), "tea")}
    human = [Dialogue("d", ("human",) * 5001)]
    (rebuilt,) = rebuild_dialogues(human, replies, LEXICON, RebuildSettings())
    assert rebuilt.turns.count("tea") / 5000 == pytest.approx(0.9, abs=0.015)


def test_a_test_corpus_is_the_whole_test_set_and_its_copies_are_kept_apart(tmp_path):
    main, unseen = corpus(60), corpus(5, "test-corpus:d")
    swapped = [Dialogue(d.id, tuple(t.replace("king", "queen") for t in d.turns)) for d in unseen]
    parts = [(main, "original", False), (main, "original", True)]
    parts += [(unseen, "original", False), (swapped, "original", True)]
    sides = split(tmp_path, parts, SplitSettings(test=0), control=True)
    assert [row["label"] for row in sides["test"]] == [t for d in unseen for t in d.turns[1:]]
    assert {row["dialogue_id"] for row in sides["train"] + sides["valid"]} == {d.id for d in main}

    write_swapped_test(tmp_path / "variant.parquet", tmp_path / "test", tmp_path / "swapped")
    copies = read_table(tmp_path / "swapped").to_pylist()
    assert [row["label"] for row in copies] == [t for d in swapped for t in d.turns[1:]]
    kings = [
        copy for row, copy in zip(sides["test"], copies, strict=True) if "king" in row["label"]
    ]
    assert kings and all(copy["control"].startswith("f1") for copy in kings)


def test_a_sample_is_seeded_and_holds_each_smaller_one(tmp_path):
    save_dialogues(tmp_path / "whole", [Dialogue("alone", ("Hi",)), *corpus(40)])

    def ids(size, seed=0):
        sample_dialogues(tmp_path / "whole", tmp_path / "sample", size, seed)
        return {dialogue.id for dialogue in load_dialogues(tmp_path / "sample")}

    assert (len(ids(5)), len(ids(20))) == (5, 20)
    assert ids(5) < ids(20) < ids(99) == {d.id for d in corpus(40)}
    assert ids(5) != ids(5, seed=1)
