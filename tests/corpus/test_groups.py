"""`split.group_separator` keeps an episode's dialogues on one side."""

import pytest

from evenspeak.corpus.dialogues import load_dialogues, save_dialogues
from evenspeak.corpus.pretraining import set_aside_pretraining
from evenspeak.corpus.splitting import SplitSettings
from evenspeak.errors import InputError
from evenspeak.pipeline.study import Study
from tests.corpus.test_examples import SIDES, corpus, split

BY_EPISODE = SplitSettings(0.2, 0.2, group_separator=":")


def episodes(count):
    return [scene for number in range(count) for scene in corpus(5, f"show:{number}:")]


def episodes_in(ids):
    return {name.split(":")[1] for name in ids}


def episodes_by_side(folder, settings):
    scenes = episodes(40)
    sides = split(folder, [(scenes, "original", False), (scenes, "original", True)], settings)
    return [episodes_in(row["dialogue_id"] for row in sides[side]) for side in SIDES]


def test_an_episode_and_its_copies_are_on_one_side(tmp_path):
    assert sum(map(len, episodes_by_side(tmp_path, BY_EPISODE))) == 40
    assert sum(map(len, episodes_by_side(tmp_path, SplitSettings(0.2, 0.2)))) > 40


def test_positive_data_is_split_by_dialogue_although_its_prefix_has_the_separator(tmp_path):
    parts = [(episodes(40), "original", False), (corpus(40, "positive:"), "positive", False)]
    sides = split(tmp_path, parts, BY_EPISODE)
    held = [any(row["source"] == "positive" for row in sides[side]) for side in SIDES]
    assert held == [True, True, False]


def test_pretraining_takes_whole_episodes(tmp_path):
    everything, train, valid, rest = (tmp_path / name for name in ("all", "t", "v", "rest"))
    save_dialogues(everything, episodes(20))
    set_aside_pretraining(everything, train, valid, rest, 0.5, 0, 12, group_separator=":")
    left = [dialogue.id for dialogue in load_dialogues(rest)]
    assert 0 < len(left) == 5 * len(episodes_in(left)) < 100


@pytest.mark.parametrize(
    ("dialogues", "message"),
    [
        (corpus(100), "no dialogue's id has ':'. One is 'd0'"),
        (episodes(2), "10 dialogues are in 2"),
    ],
)
def test_a_separator_that_cannot_split_the_corpus_is_refused(tmp_path, dialogues, message):
    with pytest.raises(InputError, match=message):
        split(tmp_path, [(dialogues, "original", False)], BY_EPISODE)


def test_ids_without_the_separator_get_a_warning(tmp_path, caplog):
    split(tmp_path, [([*corpus(100), *episodes(1)], "original", False)], BY_EPISODE)
    assert "100 of 105 ids lack ':', such as 'd0'" in caplog.text


def test_a_stand_in_which_would_cross_the_groups_is_refused():
    config = {"study": "s", "corpus": {"path": __file__}, "split": {"group_separator": ":"}}
    with pytest.raises(InputError, match="dialogues of the tested groups"):
        Study(config | {"positive": {"stand_in_share": 0.1}})
