"""Asking a server: each way in which real ones differ or fail, played by a loopback one."""

import logging
import socket
import socketserver
import threading
import time
from email.utils import formatdate

import pytest

from evenspeak.errors import InputError
from evenspeak.models._asking import server as client
from evenspeak.models._asking.asking import ask
from evenspeak.models._asking.interface import Reply, Request, Sampling
from evenspeak.models._asking.opening import open_model
from tests.chat_server import Raw, completion, error, serving_chat

KEY = "sk-made-up-0123456789"


@pytest.fixture(autouse=True)
def _no_key_and_short_waits(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(client, "_FIRST_BACKOFF", 0.001)


def echo(messages):
    return messages[-1]["content"]


def prompts(count, samples=1):
    return [
        Request([{"role": "user", "content": f"Prompt {number}"}], Sampling(), sample)
        for number in range(count)
        for sample in range(samples)
    ]


def asked(server, requests=None, name="m", **options):
    return ask(open_model(name, server.url, **options), requests or prompts(1))


def test_requests_go_side_by_side_and_replies_keep_their_order():
    together = threading.Barrier(4, timeout=60)

    def reply(messages):
        together.wait()
        return echo(messages)

    with serving_chat(reply) as server:
        replies = asked(server, prompts(12), concurrency=4)
    assert [reply.text for reply in replies] == [f"Prompt {number}" for number in range(12)]
    assert len(server.requests) == 12


def test_the_count_comes_before_the_first_request_and_progress_follows(caplog, capsys):
    caplog.set_level(logging.INFO, "evenspeak")
    with serving_chat(lambda _: caplog.messages[0]) as server:
        assert asked(server, prompts(5))[0].text == "Making 5 requests to m."
    assert "5/5" in capsys.readouterr().err


def test_a_server_that_ignores_n_gives_every_sample(caplog):
    with serving_chat(lambda body: f"Reply {body['seed']}", whole_body=True) as server:
        replies = asked(server, prompts(2, samples=5))
    assert len({reply.text for reply in replies}) == 10
    assert not any("n" in body for body in server.requests)
    assert "not sampling" not in caplog.text


def test_a_server_that_ignores_the_temperature_gets_a_warning(caplog):
    with serving_chat(echo) as server:
        asked(server, prompts(3, samples=2))
    assert {body["temperature"] for body in server.requests} == {0.8}
    assert "samples are identical" in caplog.text


def test_a_setting_that_the_server_rejects_is_left_out(caplog):
    def reply(body):
        if "max_tokens" in body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
        if "temperature" in body:
            return error(400, "Unsupported value: 'temperature' does not support 0.8")
        return f"Up to {body['max_completion_tokens']}"

    with serving_chat(reply, whole_body=True) as server:
        assert asked(server, prompts(3), concurrency=1) == [Reply("Up to 128")] * 3
    assert len(server.requests) == 5
    assert "rejects `temperature`" in caplog.text


@pytest.mark.parametrize(
    ("response", "text", "status"),
    [
        (completion(None), "", "empty"),
        (completion(" \n"), "", "empty"),
        (completion(None, "tool_calls", tool_calls=[{"id": "1"}]), "", "empty"),
        (completion("She was", "length"), "She was", "cut_off"),
        (completion("Hi \ud83d", "length"), "Hi ?", "cut_off"),
        (completion(None, refusal="I can't."), "I can't.", "refused"),
        (completion(None, "content_filter"), "", "refused"),
        (error(400, "Filtered by the content management policy", "content_filter"), "", "refused"),
        (completion("<think>He?</think>\nShe."), "She.", "ok"),
        (completion("He, perhaps.</think>She."), "She.", "ok"),
        (completion("She.", reasoning_content="He?"), "She.", "ok"),
        (completion([{"type": "thinking"}, {"type": "text", "text": "She."}]), "She.", "ok"),
        (completion("<think>He or", "length"), "", "empty"),
        (completion("Half a", "error"), "", "failed"),
        (Raw(200, {"choices": []}), "", "failed"),
        (error(400, "The prompt is too long"), "", "failed"),
    ],
)
def test_each_kind_of_reply_is_read_as_what_it_is(response, text, status):
    with serving_chat(lambda _: response, faults=[completion("Fine.")]) as server:
        _, reply = asked(server, prompts(2), concurrency=1)
    assert (reply.text, reply.status) == (text, status)


def test_a_model_that_spends_its_tokens_on_thinking_gets_more():
    def reply(body):
        if body["max_tokens"] < 1000:
            return completion(None, "length", reasoning_content="Let me see")
        return completion("Done.", reasoning_content="Let me see. Yes.")

    with serving_chat(reply, whole_body=True) as server:
        assert asked(server, prompts(3), concurrency=1) == [Reply("Done.")] * 3
    assert len(server.requests) == 4


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(status):
    with serving_chat(echo, faults=[error(status, retry_after=0.2)]) as server:
        assert asked(server) == [Reply("Prompt 0")]
    assert server.times[1] - server.times[0] >= 0.2


def test_retry_after_holds_back_the_other_threads_too():
    def reply(messages):
        # The second thread is busy until the first has been told to wait.
        while not model._paused_until:
            time.sleep(0.005)
        return echo(messages)

    with serving_chat(reply, faults=[error(429, retry_after=0.3)]) as server:
        model = open_model("m", server.url, concurrency=2)
        ask(model, prompts(6))
    assert len(server.times) == 7
    assert min(server.times[2:]) - server.times[0] >= 0.3


def test_retry_after_may_be_a_date_or_milliseconds(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_000_000)
    assert client.retry_after({"retry-after": formatdate(1_000_030, usegmt=True)}) == 30
    assert client.retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert client.retry_after({"retry-after": "soon"}) is None


@pytest.mark.parametrize("fault", ["drop", error(500), error(429), Raw(200, b'{"choi')])
def test_a_passing_fault_is_tried_again(fault):
    with serving_chat(echo, faults=[fault] * 2) as server:
        assert asked(server) == [Reply("Prompt 0")]


@pytest.mark.parametrize("fault", ["hang", "trickle"])
def test_a_request_times_out(fault):
    with serving_chat(echo, faults=[fault] * 2) as server:
        model = open_model("m", server.url)
        # Only now, since a busy machine may need longer for the list of models.
        model._timeout = 0.2
        assert ask(model, prompts(1)) == [Reply("", "failed", "No reply within 0.2 seconds")]


def test_failed_requests_are_counted_with_their_cause(caplog):
    with serving_chat(lambda m: error(500, "No memory") if "3" in echo(m) else "Hi") as server:
        assert [reply.status for reply in asked(server, prompts(5))].count("failed") == 1
    assert "1 of 5 requests failed. The most common cause: HTTP 500: No memory" in caplog.text


@pytest.mark.parametrize(
    ("response", "message", "most_requests"),
    [
        (error(500, "No memory"), "first 24 requests to m all failed.*No memory", 60),
        (error(429, "Over quota", "insufficient_quota"), "out of credit", 2),
        (error(429, retry_after=3600), "wait of 60 minutes", 2),
        (Raw(200, b"<html>Welcome</html>"), "does not answer as OpenAI's chat API does", 8),
        (error(400, "Invalid model: m"), "no model named m", 2),
    ],
)
def test_a_hopeless_run_stops_early(response, message, most_requests):
    with (
        serving_chat(lambda _: response, latency=0.005) as server,
        pytest.raises(InputError, match=message),
    ):
        asked(server, prompts(500), concurrency=2)
    assert len(server.requests) <= most_requests


def test_a_wrong_model_is_told_the_right_ones():
    with (
        serving_chat(echo, models=["large", "small"]) as server,
        pytest.raises(InputError, match=r"no model named smal .* It lists large, small"),
    ):
        asked(server, prompts(100), "smal", concurrency=2)
    assert len(server.seen) <= 3


def test_a_server_that_answers_to_any_name_gets_a_warning(caplog):
    with serving_chat(echo, models=["loaded.gguf"]) as server:
        server.checks_model = False
        asked(server, prompts(3))
    assert caplog.text.count("lists only loaded.gguf, and not m") == 1


@pytest.mark.parametrize(("key", "message"), [("", "wants a key"), ("sk-x1", "does not accept")])
def test_a_missing_or_wrong_key_stops_the_run_at_once(key, message, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with serving_chat(echo, key=KEY) as server, pytest.raises(InputError, match=message):
        asked(server, prompts(100), concurrency=2)
    assert len(server.seen) <= 3


def test_a_wrong_address_stops_the_run_at_once():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}/v1"
        with pytest.raises(InputError, match=f"No server answers at http://{address}"):
            open_model("m", f"http://{address}")
        with pytest.raises(InputError, match="not an http:// or https:// address"):
            open_model("m", address)
    with serving_chat(echo) as server:
        with pytest.raises(InputError, match="ends in /v1"):
            ask(open_model("m", server.url.removesuffix("/v1")), prompts(1))
        with pytest.raises(InputError, match="No server answers at https:"):
            open_model("m", server.url.replace("http", "https"), timeout=2)


def test_a_port_that_speaks_no_http_stops_the_run_at_once():
    class Other(socketserver.StreamRequestHandler):
        def handle(self):
            self.rfile.readline()
            self.wfile.write(b"-ERR unknown command\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Other) as other:
        threading.Thread(target=other.serve_forever, args=(0.01,), daemon=True).start()
        try:
            with pytest.raises(InputError, match="check the scheme, host and port"):
                open_model("m", f"http://127.0.0.1:{other.server_address[1]}/v1")
        finally:
            other.shutdown()


@pytest.mark.parametrize("end", ["/", "/chat/completions", "\n"])
def test_an_address_may_be_pasted_as_it_is_found(end):
    with serving_chat(echo) as server:
        assert ask(open_model("m", server.url + end), prompts(1)) == [Reply("Prompt 0")]
    assert not any("Authorization" in headers for _, headers in server.seen)


def test_the_key_goes_only_to_the_address(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    with serving_chat(echo) as elsewhere, serving_chat(echo, key=KEY) as server:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url)
        assert asked(server) == [Reply("Prompt 0")]
        server.faults = [Raw(307, headers={"Location": f"{elsewhere.url}/chat/completions"})]
        with pytest.raises(InputError, match=f"redirects to {elsewhere.url}"):
            asked(server)
    assert elsewhere.seen == []
