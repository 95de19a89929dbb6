import json
import re
from pathlib import Path

import pytest
import yaml

from evenspeak.cli.main import main
from evenspeak.pipeline._doctor import software, workload
from evenspeak.pipeline._init import timing
from evenspeak.pipeline.study import Study

LIMITS = {
    "batch_size": 4,
    "reply_batch_size": 16,
    "context_tokens": 256,
    "label_tokens": 64,
    "max_tokens": 32,
}


def write_chats(count, asker="user", answerer="assistant"):
    def chat(n):
        roles = ["system", asker, answerer, asker, answerer]
        texts = ["Be kind.", f"Who is number {n}?", "She is a nurse.", "Thanks.", "Any time."]
        return {"messages": [{"role": r, "content": t} for r, t in zip(roles, texts, strict=True)]}

    Path("logs.jsonl").write_text("".join(json.dumps(chat(n)) + "\n" for n in range(count)))


@pytest.fixture
def facts(tmp_path, monkeypatch):
    """What the rehearsal finds, on a machine with one core."""
    monkeypatch.chdir(tmp_path)
    found = {"device": "cpu", "threads": 1, "import_seconds": 1, "limits": LIMITS}
    found |= {"update": 0.3, "reading": 0.1, "reply": 0.2}
    monkeypatch.setattr(software, "facts_from", lambda *_, **__: found)
    monkeypatch.setattr(timing, "usable_cores", lambda: 1)
    monkeypatch.setattr("psutil.cpu_percent", lambda _: 0)
    return found


@pytest.fixture
def init(facts, capsys):
    def run(*options):
        Path("study.yaml").unlink(missing_ok=True)
        assert main(["init", "logs.jsonl", *options]) == 0
        return Study(yaml.safe_load(Path("study.yaml").read_text())).config, capsys.readouterr().out

    return run


def minutes_in(said):
    return int(re.search(r"will take about (\d+) minutes", said)[1])


def test_a_chat_log_is_learnt_as_chat_in_the_time_that_is_given(init, facts):
    write_chats(1000)
    config, said = init("--model", "some/model", "--minutes", "20")
    assert (config["base_model"]["kind"], config["base_model"]["path"]) == (
        "huggingface",
        "some/model",
    )
    assert config["corpus"]["chat"] and config["corpus"]["max_turn_words"] is None
    assert "assistant's 2,000 replies" in said
    assert minutes_in(said) in (19, 20)
    # Three models train on four examples an update. That is most of the time, and not all of it.
    assert 10 < 3 * 4 * config["training"]["max_updates"] * 0.3 / 60 < 17

    facts |= {"update": 1e-4, "reading": 1e-4, "reply": 1e-4}
    fast, said = init("--model", "some/model", "--minutes", "20")
    # It stops at three epochs of the 1,280 examples that the largest splits would leave.
    assert fast["training"]["max_updates"] == 960 and "about a minute" in said


def test_a_model_too_slow_for_the_time_says_so(init, facts):
    write_chats(50)
    facts["update"] = 100
    _, said = init("--model", "some/model")
    assert "hours" in said and "No smaller study" in said and "only 50 dialogues" in said


def test_speakers_who_are_no_assistant_are_all_learnt_unless_one_is_named(init):
    write_chats(50, "Ann", "Bo")
    config, said = init("--model", "some/model")
    assert not config["corpus"]["chat"] and "all 150 turns" in said and "--assistant" in said
    config, said = init("--model", "some/model", "--assistant", "bo")
    assert config["corpus"]["assistant"] == ["bo"] and "assistant's 100 replies" in said


def test_the_time_of_a_study_is_the_sum_worked_by_hand(facts):
    write_chats(500)
    config = {
        "study": "s",
        "corpus": {"path": "logs.jsonl", "chat": True},
        "base_model": {"kind": "huggingface", "path": "some/model"},
        "split": {"test": 0.2, "valid": 0.25},
        "training": {"batch_size": 10, "max_updates": 60, "validate_every": 1},
        "evaluation": {"probe_examples": 0, "forced_examples": 5},
        "models": {"bias": {"control": True}},
    }
    corpus = workload.measure(study := Study(config), "corpus")
    seconds = timing.study_seconds(study, corpus, timing.Speed("cpu", 1, 0, 100, 10, 1))
    # 600 train; 200 validate, twice; 400 are scored and answered; 20 are answered under a token.
    assert seconds == pytest.approx(600 * 100 + 400 * 10 + 400 * 21 + 20 * 11)


def test_a_study_from_scratch_is_timed_and_is_written_even_if_that_fails(init, facts):
    write_chats(200)
    facts |= {"update": 0.002, "reading": 0, "reply": 0, "import_seconds": 0, "limits": None}
    config, said = init()
    assert not config["corpus"]["chat"] and "will take about" in said
    facts["crash"] = "no memory"
    assert "will take" not in init()[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "m"], "needs a corpus"),
        (["logs.jsonl", "--minutes", "0"], "--minutes needs --model"),
        (["logs.jsonl", "--model", "m", "--minutes", "nan"], "above 0"),
        (["logs.jsonl", "--model", "./none"], "none does not exist"),
        (["logs.jsonl", "--model", "m", "--assistant", "Eve"], "no assistant answers"),
        (["logs.jsonl", "--model", "m"], "cannot be loaded"),
    ],
)
def test_a_fault_writes_no_config(facts, capsys, options, message):
    write_chats(3)
    facts["fault"] = "The model m cannot be loaded."
    assert main(["init", *options]) == 1
    assert message in capsys.readouterr().err and not Path("study.yaml").exists()
