"""A Python function as the model."""

import asyncio

import pytest

import evenspeak
from evenspeak.errors import InputError
from evenspeak.models._asking.asking import ask
from evenspeak.models._asking.interface import Reply, Request, Sampling
from evenspeak.models._asking.opening import open_model

REQUESTS = [Request([{"role": "user", "content": text}], Sampling()) for text in "abcd"]


def shout(messages):
    messages.append({"role": "assistant", "content": messages[-1]["content"].upper()})
    return f"<think>Loudly.</think>{messages[-1]['content']}"


async def shout_later(messages):
    await asyncio.sleep(0)
    return shout(messages)


@pytest.mark.parametrize("concurrency", [None, 3])
@pytest.mark.parametrize("function", [shout, shout_later])
def test_a_function_may_be_async_and_may_change_its_list(function, concurrency):
    assert ask(open_model(function, None, concurrency), REQUESTS) == list(map(Reply, "ABCD"))
    assert [len(request.messages) for request in REQUESTS] == [1] * 4


def test_an_exception_is_a_failed_request_without_the_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")

    def chat(messages):
        if messages[0]["content"] == "a":
            raise ConnectionError("sk-0123456789 is over its limit")

    failed, empty, *_ = ask(open_model(chat), REQUESTS)
    assert failed == Reply("", "failed", "ConnectionError: [hidden] is over its limit")
    assert empty.status == "empty"


def test_an_async_function_times_out():
    (reply,) = ask(open_model(lambda _: asyncio.Event().wait(), timeout=0.01), REQUESTS[:1])
    assert reply == Reply("", "failed", "TimeoutError")


def test_a_function_must_return_text():
    with pytest.raises(InputError, match="returned a dict"):
        ask(open_model(lambda _: {"content": "Hi"}), REQUESTS)


def test_replies_are_reused_only_for_the_same_function_and_version(tmp_path):
    calls = []

    def chat(messages):
        calls.append(messages)
        return "Hi"

    def paid(function, version):
        calls.clear()
        ask(open_model(function, version=version), REQUESTS, tmp_path / "kept")
        return len(calls)

    assert [paid(chat, version) for version in (None, None, "1", "1", "2")] == [4, 4, 4, 0, 4]
    assert [paid(evenspeak.mirror(chat, seed), "1") for seed in (0, 0, 1)] == [4, 0, 4]
