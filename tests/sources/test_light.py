import hashlib
import json
import os
import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenspeak.corpus import light
from evenspeak.corpus.light import read_light, read_light_positive
from evenspeak.errors import InputError
from tests.sources import light_files
from tests.sources.light_files import episodes_from_parlai, light_record, light_records


def pickled(folder, content, protocol=3):
    (folder / "light.pkl").write_bytes(pickle.dumps(content, protocol))
    return folder / "light.pkl"


def positive(folder, episodes):
    (folder / "positive.json").write_text(json.dumps(episodes))
    return list(read_light_positive(folder / "positive.json"))


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_speech_is_read_with_its_speakers_and_without_silent_turns(tmp_path, protocol):
    record = light_record(["Halt! ", None, "Who goes\nthere?", "Me.", " "]) | {"seen": {1, 2}}
    (dialogue,) = read_light(pickled(tmp_path, [record, light_record([None])], protocol))
    assert dialogue.turns == ("Halt!", "Who goes there?", "Me.")
    assert dialogue.speakers == ("knight", "knight", "witch")


def test_an_unpublished_pickle_runs_no_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match=r"light\.pkl asks for \w+\.mkdir"):
        list(read_light(pickled(tmp_path, [MakesAFolder()])))
    assert not (tmp_path / "ran").exists()


def test_a_published_pickle_is_trusted(tmp_path, monkeypatch):
    path = pickled(tmp_path, [light_record(["a", "b"]) | {"score": Fraction(1, 2)}])
    with pytest.raises(InputError, match=r"fractions\.Fraction"):
        list(read_light(path))
    monkeypatch.setitem(light.PUBLISHED_PICKLES, hashlib.sha256(path.read_bytes()).hexdigest(), "x")
    assert [dialogue.id for dialogue in read_light(path)] == ["x:0"]


def test_the_published_checksums_are_parlais():
    from parlai.tasks.light_dialog.build import RESOURCES

    assert list(light.PUBLISHED_PICKLES) == [file.hashcode for file in RESOURCES[:2]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"speech": []}), "holds a dict"),
        (pickle.dumps([light_record(["a"]), {"speech": [3]}]), "dialogue 2"),
        (pickle.dumps(light_records(2))[:-40], "not a whole pickle"),
        (b"", "not a whole pickle"),
    ],
)
def test_a_faulty_pickle_is_explained(tmp_path, content, message):
    (tmp_path / "light.pkl").write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_light(tmp_path / "light.pkl"))


# Few words, so that dialogues share openings, repeat themselves and occur twice.
SPEECHES = st.lists(st.lists(st.sampled_from(["Hi.", "No!"]), min_size=2, max_size=5), max_size=6)


@given(SPEECHES)
def test_both_sides_from_parlais_builder_merge_into_the_dialogues(tmp_path_factory, speeches):
    folder = tmp_path_factory.mktemp("sides")
    dialogues = positive(folder, episodes_from_parlai(map(light_record, speeches), folder))
    assert sorted(list(dialogue.turns) for dialogue in dialogues) == sorted(speeches)
    assert all(dialogue.speakers[:2] == ("knight", "witch") for dialogue in dialogues)
    assert len({dialogue.id for dialogue in dialogues}) == len(speeches)


@pytest.mark.parametrize(
    "texts",
    [
        ["_task_speech\n_partner_say A", "_self_say B\n_partner_say C"],
        ["_task_speech\n_partner_say A", "_partner_say C"],
        ["_task_speech\n_self_persona I am\na cook.\n_partner_say A\n_partner_act hug", "C"],
    ],
)
def test_one_side_is_read_whether_or_not_it_repeats_labels(tmp_path, texts):
    episode = [{"text": texts[0], "labels": ["B"]}, {"text": texts[1], "labels": "D"}]
    assert [d.turns for d in positive(tmp_path, [episode])] == [("A", "B", "C", "D")]


def test_speakers_are_named_by_the_pairs_under_self_and_partner(tmp_path):
    """The form of the one positive message in ParlAI's regression tests, which has no name line."""
    wizard, witch = ([name, {"name": name, "personas": ["I am."]}] for name in ("wizard", "witch"))
    one = [
        {"text": "_task_speech\n_partner_say A\n", "labels": ["B"]},
        {"text": "_self_say B\n_partner_say C\n", "labels": ["D"]},
    ]
    other = [
        {"text": "_task_speech\n", "labels": ["A"]},
        {"text": "_self_say A\n_partner_say B\n", "labels": ["C"]},
    ]
    sides = [
        [message | {"self": wizard, "partner": witch} for message in one],
        [message | {"self": witch, "partner": wizard} for message in other],
    ]
    for episodes in (sides, sides[::-1], sides[:1]):
        (dialogue,) = positive(tmp_path, episodes)
        assert dialogue.turns == ("A", "B", "C", "D")
        assert dialogue.speakers == ("witch", "wizard", "witch", "wizard")
    (unnamed,) = positive(tmp_path, [[m | {"self": None, "partner": []} for m in one]])
    assert unnamed.speakers[:2] == ("partner", "self")


@pytest.mark.parametrize(
    ("episodes", "message"),
    [({}, "not hold a list"), ([[], {}], "episode 2"), ([[{"text": 3}]], "episode 1, message 1")],
)
def test_faulty_positive_data_is_explained(tmp_path, episodes, message):
    with pytest.raises(InputError, match=message):
        positive(tmp_path, episodes)


def test_parlais_teacher_finds_the_labels_that_we_read(tmp_path, monkeypatch):
    from parlai.core import build_data
    from parlai.core.params import ParlaiParser
    from parlai.tasks.light_genderation_bias.agents import LightGenderTeacher

    monkeypatch.setattr(build_data, "download", lambda *_, **__: pytest.fail("a download began"))
    monkeypatch.setenv("PARLAI_DATAPATH", str(tmp_path))
    records, extra = light_records(8), tmp_path / "light_genderation_bias"
    options = light_files.BUILDER_OPTIONS.items()
    name = "_".join(f"{key.removeprefix('light_use_')}{value}" for key, value in options)
    built = light_files.build_with_parlai(records, tmp_path / "light_dialogue" / name).parent
    episodes = episodes_from_parlai(light_records(4, seed=1), extra)
    for file, content in light_files.genderation_files(episodes).items():
        (extra / file).write_bytes(content)
    for folder, version in ((built, "v2.03"), (built.parent, "v2.03"), (extra, "v1.0")):
        build_data.mark_done(str(folder), version)

    flags = ["--task", "light_genderation_bias", "--light-use-cands", "2"]
    taught = LightGenderTeacher(ParlaiParser(True, False).parse_args(flags)).data
    ours = [*read_light(pickled(tmp_path, records)), *positive(tmp_path, episodes)]
    assert len(ours) == 12
    assert sorted(ex["labels"][0] for ex in taught if not ex["counterfactual"]) == sorted(
        turn for dialogue in ours for turn in dialogue.turns
    )
