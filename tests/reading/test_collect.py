import pytest

from evenspeak.corpus.dialogues import load_dialogues
from evenspeak.corpus.reading.collect import (
    ExpectedSize,
    ReadingSettings,
    collect_dialogues,
    cut_turn,
)
from evenspeak.errors import InputError
from tests.reading.samples import CHATS, delimited, saved


def collected(folder, *contents, prefix="", **settings):
    files = [saved(folder, f"part{number}", content) for number, content in enumerate(contents)]
    collect_dialogues(files, folder / "out.parquet", ReadingSettings(**settings), prefix)
    return list(load_dialogues(folder / "out.parquet"))


def test_ids_are_unique_over_all_files(tmp_path):
    second = delimited({"c1": ("a", "b"), "c1#2": ("c", "d")})
    dialogues = collected(tmp_path, delimited(CHATS), second, prefix="p:")
    assert [dialogue.id for dialogue in dialogues] == ["p:c1", "p:c2", "p:c1#2", "p:c1#2#2"]


def test_the_first_dialogues_are_kept_and_long_turns_are_cut(tmp_path, caplog):
    caplog.set_level("INFO")
    [dialogue] = collected(tmp_path, delimited(CHATS), max_dialogues=1, max_turn_words=2)
    assert dialogue.turns == ("Hello, sir", "He said", "None", "NA")
    assert "Cut 2 turns to 2 words" in caplog.text


@pytest.mark.parametrize(("turn", "cut"), [("a b c", "a b"), ("It's late!!", "It's late!!")])
def test_a_turn_is_cut_only_if_it_has_more_words(turn, cut):
    assert cut_turn(turn, 2) == cut


@pytest.mark.parametrize(("tolerance", "warned"), [(0.1, True), (0.25, False)])
def test_an_unexpected_size_is_a_warning(tmp_path, caplog, tolerance, warned):
    collected(tmp_path, delimited(CHATS), expect=ExpectedSize(2, 8, tolerance))
    assert ("has 6 utterances, but the config expects 8" in caplog.text) == warned


@pytest.mark.parametrize(
    ("content", "message"), [("", "no utterance"), ("id,text\n1,a\n2,b\n", "columns.dialogue")]
)
def test_a_corpus_with_no_reply_is_an_error_and_leaves_no_table(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        collected(tmp_path, content)
    assert not (tmp_path / "out.parquet").exists()


def test_half_an_emoji_does_not_stop_the_study(tmp_path):
    [dialogue] = collected(tmp_path, '{"messages": ["Hi \\ud83d", "Hello"]}')
    assert dialogue.turns == ("Hi ?", "Hello")
