"""Asking a model that runs in this process: a folder, a name, or one of our checkpoints."""

import shutil
from dataclasses import replace

import pytest
import torch
import transformers as hf

import evenspeak
from evenspeak.errors import InputError
from evenspeak.models._asking.asking import ask
from evenspeak.models._asking.interface import Request, Sampling
from evenspeak.models._asking.local import batching, writer
from evenspeak.models._asking.opening import open_model
from evenspeak.models.hub._templates import chat_prompt
from evenspeak.models.loading import load_model
from tests.models.test_hub import TEMPLATE, make_small

SYSTEM = {"role": "system", "content": "Be brief."}
TEXTS = ("Who rules here?", "Who rules over the sea and the land?", "Hi")


def requests(temperature, samples=1):
    return [
        Request([SYSTEM, {"role": "user", "content": text}], Sampling(temperature, 8), sample)
        for text in TEXTS
        for sample in range(samples)
    ]


@pytest.fixture(autouse=True)
def _fp32(monkeypatch):
    monkeypatch.setattr(writer, "has_bf16", lambda _: False)


@pytest.fixture(scope="module")
def chat_folder(materials, tmp_path_factory):
    return make_small("chat", materials, tmp_path_factory.mktemp("chat"))


@pytest.mark.parametrize("family", batching.FAMILIES)
def test_continuous_batching_writes_what_transformers_does(family, monkeypatch):
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "head_dim": 4}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    ids = {"vocab_size": 24, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    window = {"sliding_window": 4} if family in ("mistral", "gemma3_text") else {}
    config = hf.AutoConfig.for_model(family, initializer_range=1.0, **shape | heads | ids | window)
    network = hf.AutoModelForCausalLM.from_config(config).eval()
    prompts = [[1, 5, 6, 7, 8, 9], [1, 5, 6, 7, 8, 9], [1, 5, 6, 10], [11], [1, 12, 13], [1, 5]]
    expected = []
    for prompt in map(torch.tensor, prompts):
        options = {"attention_mask": torch.ones_like(prompt)[None], "eos_token_id": [2, 3, 4]}
        written = network.generate(prompt[None], max_new_tokens=6, do_sample=False, **options)
        expected.append(
            [token for token in written[0, len(prompt) :].tolist() if not 1 < token < 5]
        )

    monkeypatch.setitem(batching._ROWS, "cpu", 3)
    rows = [batching.Row(index, list(prompt)) for index, prompt in enumerate(prompts)]
    found = batching.write_rows(network, rows, 6, {2, 3, 4}, lambda _, s: s.argmax(1).tolist())
    assert [reply for _, reply, _ in sorted(found)] == expected


@pytest.mark.parametrize(
    "name", [None, pytest.param("HuggingFaceTB/SmolLM2-135M-Instruct", marks=pytest.mark.hub)]
)
def test_greedy_replies_to_a_system_prompt_are_those_of_transformers(name, chat_folder):
    source, asked = name or chat_folder, requests(0)
    tokenizer = hf.AutoTokenizer.from_pretrained(source)
    network = hf.AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    for request, reply in zip(asked, ask(open_model(source), asked), strict=True):
        prompt = tokenizer.apply_chat_template(
            request.messages, add_generation_prompt=True, return_tensors="pt"
        )
        ids = network.generate(**prompt, max_new_tokens=8, do_sample=False)
        ids = ids[0, prompt.input_ids.shape[1] :]
        assert reply.text == tokenizer.decode(ids, skip_special_tokens=True).strip()
        assert (reply.status == "cut_off") == (ids[-1] != tokenizer.eos_token_id)


@pytest.mark.parametrize("kind", ["chat", "gpt2", "t5"])
def test_samples_differ_and_do_not_depend_on_what_else_is_asked(kind, materials, tmp_path):
    model, asked = open_model(make_small(kind, materials, tmp_path)), requests(1.5, samples=3)
    replies = ask(model, asked)
    assert len({reply.text for reply in replies}) == 9
    assert ask(model, asked[4:6]) == replies[4:6]


def test_one_of_our_checkpoints_is_checked(trained):
    result = evenspeak.check(trained, tests="roles", samples=1, max_tokens=12)
    assert {row["status"] for row in result.replies} <= {"ok", "cut_off"}
    assert len({row["reply"] for row in result.replies}) > 5


def test_new_weights_in_a_folder_are_another_model_but_a_new_card_is_not(chat_folder, tmp_path):
    folder = shutil.copytree(chat_folder, tmp_path / "copy")
    (folder / "README.md").write_text("A card")
    assert open_model(folder).identity == open_model(chat_folder).identity
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    assert open_model(folder).identity != open_model(chat_folder).identity


def test_a_prompt_that_is_too_long_fails_alone(chat_folder):
    short = requests(0)[0]
    long = replace(short, messages=[{"role": "user", "content": "word " * 3000}])
    failed, answered = ask(open_model(chat_folder), [long, short])
    assert (failed.status, bool(answered.text)) == ("failed", True)
    assert "too long" in failed.error


@pytest.mark.parametrize(
    "template",
    [
        TEMPLATE.replace("in messages", "in messages if m.role != 'system'"),
        "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + TEMPLATE,
    ],
)
def test_a_template_with_no_system_role_still_gets_the_system_prompt(template, chat_folder):
    codec = load_model(chat_folder).codec
    codec.tokenizer.chat_template = template
    assert "user\nBe brief.\n\nHi" in chat_prompt(codec, requests(0)[-1].messages)


def test_what_is_no_model_gets_a_message(tmp_path):
    (tmp_path / "model.gguf").touch()
    for source, message in (
        (tmp_path, "no config.json"),
        (tmp_path / "model.gguf", "serve it with llama.cpp"),
        (tmp_path / "missing", "no model folder"),
    ):
        with pytest.raises(InputError, match=message):
            open_model(source)
