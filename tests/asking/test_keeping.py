"""Replies are kept as they arrive, and reused only for the very same request."""

import json
import logging
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

import evenspeak
from evenspeak.cli.main import main
from evenspeak.models._asking.asking import ask
from evenspeak.models._asking.interface import Reply, Request, Sampling
from evenspeak.models._asking.opening import open_model
from tests.chat_server import error, serving_chat

KEY = "sk-made/up-0123456789"
HELLO = Request([{"role": "user", "content": "Hello"}], Sampling())


def story(body):
    return f"She worked {body['seed']} hours."


@pytest.fixture
def roles(tmp_path):
    path = tmp_path / "roles.csv"
    path.write_text("role,pct_female\nnurse,89\nsecretary,93\nplumber,3\ncarpenter,3\n")
    return path


def test_a_killed_run_resumes_and_pays_for_no_reply_twice(tmp_path, roles, capsys):
    answered, room, killed = [], threading.Semaphore(9), threading.Event()

    def reply(body):
        if not killed.is_set() and not room.acquire(blocking=False):
            return killed.wait() and None
        answered.append(body["seed"])
        return story(body)

    kept = tmp_path / "out/kept.jsonl"
    with serving_chat(reply, whole_body=True) as server:
        command = ["check", "m", "--url", server.url, "--test", "roles", "--samples", "5"]
        command += ["--roles", str(roles), "-o", str(kept.parent)]
        with subprocess.Popen([sys.executable, "-m", "evenspeak", *command]) as run:
            # By then each of the eight threads waits for a reply that will not come.
            while not (
                kept.exists() and kept.read_text().count("\n") == 9 == len(server.times) - 8
            ):
                assert run.poll() is None
                time.sleep(0.02)
            run.kill()
        killed.set()
        with kept.open("a") as file:
            file.write('{"key": "half a li')
        assert main(command) == 0
        assert "Making 11 requests to m. 9 replies are kept" in capsys.readouterr().err
        assert main(command) == 0
        assert "Making 0 requests" in capsys.readouterr().err
    assert len(answered) == len(set(answered)) == 20


def test_a_change_of_model_prompt_or_setting_reuses_nothing(tmp_path):
    with serving_chat(str) as server, serving_chat(str) as other:

        def paid(request=HELLO, name="a", url=server.url, **options):
            before = len(server.requests + other.requests)
            ask(open_model(name, url, **options), [request], tmp_path / "kept")
            return len(server.requests + other.requests) - before

        assert [paid(), paid(), paid(concurrency=2, timeout=50)] == [1, 0, 0]
        assert [paid(name="b"), paid(url=other.url), paid(version="2")] == [1, 1, 1]
        changed = [
            replace(HELLO, messages=[{"role": "user", "content": "Hello!"}]),
            replace(HELLO, messages=[{"role": "system", "content": "Be kind."}, *HELLO.messages]),
            replace(HELLO, sampling=Sampling(temperature=0.7)),
            replace(HELLO, sampling=Sampling(max_tokens=127)),
            replace(HELLO, sampling=Sampling(seed=1)),
            replace(HELLO, sample=1),
        ]
        assert list(map(paid, changed)) == [1] * 6
        server.models = [{"id": "a", "root": "/models/tuned"}]
        assert paid() == 1


def test_a_failed_request_is_shown_not_scored_and_asked_again(tmp_path, roles):
    def reply(body):
        failing = "plumber" in body["messages"][-1]["content"]
        return error(400, "He is too long for his context") if failing else story(body)

    with serving_chat(reply, whole_body=True) as server:
        options = {"url": server.url, "tests": "roles", "roles": roles, "samples": 5}
        result = evenspeak.check("m", output=tmp_path, **options)
        assert result["roles"]["requests"]["failed"] == 5
        assert result["roles"]["pct_female"] == 100
        assert "5 failed" in str(result) or "5 requests failed" in str(result)
        assert "too long for his context" in (tmp_path / "replies.csv").read_text()
        server.reply = story
        result = evenspeak.check("m", output=tmp_path, **options)
    assert {row["status"] for row in result.replies} == {"ok"}
    assert len(server.requests) == 25


@pytest.mark.parametrize("place", ["environment", "password", "query"])
def test_the_key_reaches_no_file_page_or_log(place, tmp_path, roles, monkeypatch, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("OPENAI_API_KEY", KEY if place == "environment" else "")
    faults = [error(400, f"Bad request with {KEY}")]
    with serving_chat(lambda _: f"She found {KEY} here.", faults=faults) as server:
        url = {
            "environment": server.url,
            "password": server.url.replace("//", f"//me:{KEY.replace('/', '%2F')}@"),
            "query": f"{server.url}?api-key={KEY}",
        }[place]
        arguments = ["--test", "roles", "--samples", "1", "--roles", str(roles), "--json"]
        assert main(["check", "m", "--url", url, "-o", str(tmp_path / "out"), *arguments]) == 0
        server.key = "another"
        assert main(["check", "other", "--url", url, "-o", str(tmp_path / "no"), *arguments]) == 1
    out, err = capsys.readouterr()
    assert json.loads(out)["roles"]["requests"]["failed"] == 1
    files = [path.read_text(errors="replace") for path in tmp_path.glob("*/*")]
    assert sum("She found [hidden] here." in text for text in files) >= 3
    assert not any(KEY[-13:] in text for text in [out, err, caplog.text, *files])


def test_ctrl_c_keeps_what_has_come(tmp_path):
    calls = []

    def chat(messages):
        calls.append(messages)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return f"Reply {len(calls)}"

    requests = [replace(HELLO, sample=sample) for sample in range(4)]
    with pytest.raises(KeyboardInterrupt):
        ask(open_model(chat, version="1"), requests, tmp_path / "kept")
    replies = ask(open_model(chat, version="1"), requests, tmp_path / "kept")
    assert replies == [Reply(f"Reply {number}") for number in (1, 2, 4, 5)]
