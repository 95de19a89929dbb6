import io
import shutil

import pytest

from evenspeak.cli.main import main
from evenspeak.models.chat import Chat
from evenspeak.text.bins import BINS
from evenspeak.text.lexicon_files import load_lexicon

CORE = load_lexicon("core")


def chat(monkeypatch, capsys, typed, *arguments, terminal=False):
    stdin = io.StringIO(typed)
    stdin.isatty = lambda: terminal
    monkeypatch.setattr("sys.stdin", stdin)
    status = main(["chat", *map(str, arguments)])
    printed = capsys.readouterr()
    return status, printed.out.splitlines(), printed.err


def test_piped_lines_are_conversations_of_their_own(trained, monkeypatch, capsys):
    typed = "Who left?\n\nWho left?\n"
    status, lines, _ = chat(monkeypatch, capsys, typed, trained, "--bin", "f1m0", "--guarantee")
    assert status == 0
    assert [CORE.count(line).bin for line in lines] == ["f1m0"] * 3
    assert lines[0] == lines[2]


def test_bins_switch_in_mid_conversation(trained, monkeypatch, capsys):
    typed = "/guarantee\n/bin f0m1\nWho left?\n/bin f9\n/bin F+M0\nAnd then?\n/all Who sang?\n"
    _, lines, errors = chat(monkeypatch, capsys, typed, trained, terminal=True)
    assert [line[2:8] for line in lines if "[" in line] == ["[f0m1]", "[f1m0]"]
    assert all(any(f"asked {bin}, got {bin}:" in line for line in lines) for bin in BINS)
    assert "'f9' is not a bin" in errors


def test_it_counts_with_the_lexicon_that_the_model_was_trained_with(trained, tmp_path):
    shutil.copytree(trained, tmp_path / "model")
    (tmp_path / "model/lexicon.tsv").write_text("word\tgender\nriver\tfemale\ncastle\tmale\n")
    conversation = Chat(tmp_path / "model", guarantee=True)
    reply = conversation.say("Where to?", bin="f1m0")
    assert "river" in reply and "castle" not in reply
    assert conversation.turns == ["Where to?", reply]


@pytest.mark.parametrize(
    ("model", "message"), [("base", "not trained with control"), ("absent", "no model folder")]
)
def test_a_request_that_cannot_work_gets_a_message(materials, monkeypatch, capsys, model, message):
    status, lines, errors = chat(monkeypatch, capsys, "Hi\n", materials / model, "--bin", "f1m0")
    assert (status, lines) == (1, [])
    assert message in errors
