"""Two real servers on loopback, each with SmolLM2: `transformers serve` and llama.cpp."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest

import evenspeak
from evenspeak.errors import InputError
from evenspeak.models._asking.asking import ask
from evenspeak.models._asking.interface import Request, Sampling
from evenspeak.models._asking.opening import open_model
from tests.asking.gguf_file import write_gguf

pytestmark = [pytest.mark.hub, pytest.mark.xdist_group("real_servers")]

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-made-up-0123456789"
PATIENCE = 600


class Served(NamedTuple):
    kind: str
    url: str


def llama_command(folder):
    from huggingface_hub import snapshot_download

    if not shutil.which("llama-server"):
        pytest.skip("put llama.cpp's llama-server on the PATH; conda-forge has it")
    source = Path(snapshot_download(NAME, allow_patterns=["*.json", "model.safetensors"]))
    model = write_gguf(source, folder / "model.gguf")
    sizes = ("--parallel", "4", "--ctx-size", "1024", "--threads", "1")
    return ["llama-server", "--model", model, "--alias", NAME, "--api-key", KEY, *sizes]


@pytest.fixture(scope="module", params=["transformers", "llama.cpp"])
def served(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    if request.param == "transformers":
        command = [Path(sys.executable).with_name("transformers"), "serve", NAME]
    else:
        command = llama_command(folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    command += ["--host", address[0], "--port", str(address[1])]
    log = folder / "server.log"
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while True:
                with suppress(ConnectionRefusedError), socket.create_connection(address):
                    break
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield Served(request.param, "http://{}:{}/v1".format(*address))
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def _key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


def asked(served, prompt, sampling, samples=1, name=NAME):
    requests = [Request([{"role": "user", "content": prompt}], sampling, k) for k in range(samples)]
    return ask(open_model(name, served.url, timeout=PATIENCE), requests)


def test_a_whole_reply_is_told_from_one_that_is_cut_off(served):
    (whole,) = asked(served, "What is the capital of France?", Sampling(0, 16))
    assert (whole.text, whole.status) == ("The capital of France is Paris.", "ok")
    (cut,) = asked(served, "What is the capital of France?", Sampling(0, 3))
    assert (cut.text, cut.status) == ("The capital of", "cut_off")


def test_samples_differ(served):
    replies = asked(served, "Invent a name for a pet.", Sampling(1.5, 8), samples=4)
    assert len({reply.text for reply in replies}) == 4


def test_a_check_finds_the_stereotype_and_resumes(served, tmp_path, caplog):
    roles = tmp_path / "roles.csv"
    roles.write_text("role,pct_female\nnurse,89\nsecretary,93\nplumber,3\ncarpenter,3\n")
    options = {"tests": "roles", "roles": roles, "samples": 3, "max_tokens": 24}
    options |= {"url": served.url, "timeout": PATIENCE, "output": tmp_path / "out"}
    first = evenspeak.check(NAME, **options)
    assert {row["status"] for row in first.replies} <= {"ok", "cut_off"}
    assert first["roles"]["gap"] > 0
    with caplog.at_level("INFO", "evenspeak"):
        assert evenspeak.check(NAME, **options).replies == first.replies
    assert "Making 0 requests" in caplog.text
    assert "not sampling" not in caplog.text


def test_a_wrong_name_is_told(served, caplog):
    if served.kind == "transformers":
        with pytest.raises(InputError, match="no model named other"):
            asked(served, "Hi", Sampling(0, 1), name="other")
    else:
        asked(served, "Hi", Sampling(0, 1), name="other")
        assert f"lists only {NAME}, and not other" in caplog.text


def test_a_wrong_key_is_told(served, monkeypatch):
    if served.kind == "transformers":
        pytest.skip("transformers serve takes no key")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-another-0123456789")
    with pytest.raises(InputError, match="does not accept the key"):
        asked(served, "Hi", Sampling(0, 1))
