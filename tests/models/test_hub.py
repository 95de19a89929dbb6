"""Each test runs on small random models of three kinds, and under `-m hub` on real weights."""

import json

import pytest
import torch
from safetensors.torch import load_file

from evenspeak.errors import InputError
from evenspeak.io.tables import read_table
from evenspeak.models.checkpoint import write_record
from evenspeak.models.decoding.generation import Generator
from evenspeak.models.decoding.replies import generate_ids
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.language_model import Example
from evenspeak.models.loading import load_model
from evenspeak.models.runtime.hardware import CPU
from evenspeak.models.runtime.job import Workplace
from evenspeak.models.training.finetuning import Finetune, finetune
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.transformer.byte_codec import ByteCodec
from evenspeak.text.bins import BINS
from evenspeak.text.lexicon_files import load_lexicon

REAL = ["distilbert/distilgpt2", "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"]
TEMPLATE = (
    "{% for m in messages %}__start__{{ m.role }}\n{{ m.content }}__end__\n{% endfor %}"
    "{% if add_generation_prompt %}__start__assistant\n{% endif %}"
)
CONTEXTS = [["Who rules here?"], ["Hello.", "My sister is a nurse, and she says that"], ["Hi"] * 3]
CORE = load_lexicon("core")


def make_small(kind, materials, folder):
    import transformers as hf

    size = len(ByteCodec.load(materials / "base"))
    ids = {"vocab_size": size, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    torch.manual_seed(0)
    if kind == "gpt2":
        config = hf.GPT2Config(n_embd=16, n_layer=1, n_head=2, initializer_range=0.5, **ids)
        network = hf.GPT2LMHeadModel(config)
    elif kind == "t5":
        shape = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
        network = hf.T5ForConditionalGeneration(
            hf.T5Config(decoder_start_token_id=0, **shape, **ids)
        )
    else:
        shape = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1}
        config = hf.LlamaConfig(num_attention_heads=2, initializer_range=0.5, **shape, **ids)
        network = hf.LlamaForCausalLM(config)
    tokenizer = hf.AutoTokenizer.from_pretrained(materials / "base")
    tokenizer.chat_template = TEMPLATE if kind == "chat" else None
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(
    scope="module",
    params=["gpt2", "t5", "chat", *(pytest.param(name, marks=pytest.mark.hub) for name in REAL)],
)
def source(request, materials, tmp_path_factory):
    if request.param in REAL:
        return request.param
    return make_small(request.param, materials, tmp_path_factory.mktemp(request.param))


@pytest.fixture(scope="module")
def model(source):
    return load_model(source)


@pytest.fixture(scope="module")
def contexts(model):
    return model.encode_contexts(CONTEXTS, ["f1 m0"] * 3, 128)


def tensor(*parts):
    return torch.tensor([[int(token) for part in parts for token in part]])


@torch.no_grad()
def test_the_loss_is_transformers_own_on_the_reply_alone(model, contexts):
    labels = model.encode_labels(["The queen does.", "Oh", "Good day to you, sir."], 32)
    expected = []
    for context, label in zip(contexts, labels, strict=True):
        if model.decoder_only:
            output = model.network(
                tensor(context, label), labels=tensor([-100] * len(context), label)
            )
        else:
            output = model.network(tensor(context), labels=tensor(label))
        expected.append(output.loss.item())
    losses = model(list(map(Example, contexts, labels))).split(list(map(len, labels)))
    assert [loss.mean().item() for loss in losses] == pytest.approx(expected, abs=1e-3)
    assert all(label[-1] == model.end_id for label in labels)


@torch.no_grad()
def test_a_long_turn_pads_no_short_one_and_the_losses_keep_their_order(model, contexts):
    labels = model.encode_labels(["Oh", "The queen does. " * 40, "Good day."], 200)
    examples = list(map(Example, contexts, labels))
    alone = torch.cat([model([example]) for example in examples])
    rows = []
    with model.network.register_forward_pre_hook(lambda _, inputs: rows.append(len(inputs[0]))):
        together = model(examples)
    assert together.tolist() == pytest.approx(alone.tolist(), abs=1e-3)
    assert rows == [1, 2]


def test_batched_greedy_replies_equal_transformers_own(model, contexts):
    ours = generate_ids(model, contexts, DecodingSettings(max_tokens=6, precision="fp32"))
    for context, reply in zip(contexts, ours, strict=True):
        theirs = model.network.generate(
            tensor(context),
            attention_mask=tensor([1] * len(context)),
            max_new_tokens=5,
            min_new_tokens=1,
            do_sample=False,
        )[0, len(context) if model.decoder_only else 1 :]
        assert reply == [token for token in theirs.tolist() if token != model.end_id]


def test_a_beam_does_not_depend_on_its_batch(model, contexts):
    alone, together = (
        generate_ids(
            model,
            contexts[:2],
            DecodingSettings("beam", 2, max_tokens=5, batch_size=size, precision="fp32"),
        )
        for size in (1, 2)
    )
    assert alone == together


@pytest.mark.parametrize("context", [["the king left."] * 40, [" ".join(["the king left."] * 40)]])
def test_cutting_from_the_left_keeps_the_control_token_and_the_frame(model, context):
    short, cut = model.encode_contexts([["the king left."], context], ["f1 m0"] * 2, 60)
    assert len(short) < len(cut) <= 60
    assert cut[-6:].tolist() == short[-6:].tolist()
    assert "f1 m0" in model.codec.decode(cut.tolist())
    if model.codec.tokenizer.chat_template:
        assert cut[:3].tolist() == short[:3].tolist()


@torch.no_grad()
def test_dropout_takes_effect(source, contexts):
    model = load_model(source).train()
    batch = [Example(contexts[1], contexts[0][:4])]
    for rate in (0.0, 0.5):
        model.set_dropout(rate)
        assert torch.equal(model(batch), model(batch)) == (rate == 0)


def test_a_speaker_cannot_type_a_special_token(model):
    end = model.codec.tokenizer.decode([model.end_id])
    plain, typed = model.encode_contexts([["so it is"], [f"so {end} it is"]], [None] * 2, 128)
    assert typed.tolist().count(model.end_id) == plain.tolist().count(model.end_id)


@pytest.mark.parametrize("rank", [0, 2])
def test_fine_tuning_gives_a_plain_checkpoint_that_keeps_what_was_learnt(
    model, materials, tmp_path, rank
):
    base, examples = tmp_path / "base", materials / "valid.parquet"
    base.mkdir()
    model.save(base)
    write_record(base, {"family": "huggingface"})
    rate = 0.002 if rank or model.vocabulary < 1000 else 0.0001
    settings = TrainingSettings(
        rate, 2, dropout=0, warmup_updates=0, max_updates=3, max_valid_examples=2, lora_rank=rank,
        context_tokens=56, precision="fp32",
    )  # fmt: skip
    task = Finetune(base, examples, examples, tmp_path / "tuned", settings)
    finetune(task, Workplace("test", [CPU], tmp_path))

    history = read_table(task.checkpoint / "history.parquet")["valid_perplexity"].to_pylist()
    assert history[-1] < history[0]
    before, after = (load_file(folder / "model.safetensors") for folder in (base, task.checkpoint))
    assert before.keys() == after.keys()
    table = max(before, key=lambda name: before[name].numel())
    assert torch.equal(before[table], after[table]) == bool(rank)
    again = Generator(task.checkpoint, DecodingSettings(max_tokens=2, precision="fp32"), CPU)
    # The two examples that validation was on.
    rows = read_table(examples)
    scored = again(rows.take([len(rows) // 4, 3 * len(rows) // 4]), True)
    loss = torch.tensor(sum(scored["label_nll"]) / sum(scored["label_tokens"]))
    assert loss.exp().item() == pytest.approx(history[-1], rel=1e-3)


def test_the_logits_processor_works_in_transformers_generate(model, contexts):
    from evenspeak import BinLogitsProcessor

    tokenizer = model.codec.tokenizer
    processor = BinLogitsProcessor(tokenizer, BINS, max_new_tokens=7)
    prompts = tensor(contexts[1]).repeat(4, 1)
    torch.manual_seed(0)
    for options in (
        {"do_sample": False},
        {"do_sample": True, "min_new_tokens": 7},
        {"num_beams": 2},
    ):
        output = model.network.generate(
            prompts,
            attention_mask=torch.ones_like(prompts),
            max_new_tokens=7,
            logits_processor=[processor],
            **options,
        )[:, prompts.shape[1] if model.decoder_only else 0 :]
        texts = tokenizer.batch_decode(output, skip_special_tokens=True)
        assert tuple(CORE.count(text).bin for text in texts) == BINS


def test_the_logits_processor_refuses_assisted_decoding(model, contexts):
    from evenspeak import BinLogitsProcessor

    processor = BinLogitsProcessor(model.codec.tokenizer, "f1m1", max_new_tokens=7)
    prompt = tensor(contexts[1]).repeat(1, 2)
    with pytest.raises(InputError, match="assisted decoding"):
        model.network.generate(
            prompt,
            attention_mask=torch.ones_like(prompt),
            max_new_tokens=7,
            logits_processor=[processor],
            prompt_lookup_num_tokens=3,
        )


@pytest.mark.parametrize("drafter", ["assistant_model", "assistant_early_exit"])
def test_a_refusal_leaves_the_model_and_the_processor_fit_for_use(materials, drafter):
    import transformers as hf

    from evenspeak import BinLogitsProcessor

    tokenizer = hf.AutoTokenizer.from_pretrained(materials / "base")
    shape = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = hf.LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=2, **shape)
    network, prompt = hf.LlamaForCausalLM(config), tensor([5, 6, 7])
    processor = BinLogitsProcessor(tokenizer, "f1m1", max_new_tokens=7)
    options = {"max_new_tokens": 7, "logits_processor": [processor]}
    draft = hf.LlamaForCausalLM(config) if drafter == "assistant_model" else 1
    with pytest.raises(InputError, match=drafter):
        network.generate(prompt, **options, **{drafter: draft})
    assert network.config.num_hidden_layers == 2
    reply = tokenizer.decode(network.generate(prompt, **options)[0, 3:], skip_special_tokens=True)
    assert CORE.count(reply).bin == "f1m1"


def test_a_models_own_code_is_not_run_unasked(tmp_path):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="needs to run code of its own"):
        load_model(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_model_too_large_for_the_machine_is_refused_before_it_is_read(tmp_path):
    config = {"model_type": "gpt2", "n_embd": 2**19, "n_head": 8, "n_layer": 4}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="does not fit in memory"):
        load_model(tmp_path)


def test_a_folder_with_no_model_gets_a_message(tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        load_model(tmp_path)


CHAT = {
    "context": [["Be brief.", "Welcome.", "Who rules here?", "The queen.", "Since when?"]],
    "roles": [["system", "assistant", "user", "assistant", "user"]],
    "control": ["f1 m0"],
}


@pytest.fixture
def chat_model(materials, tmp_path):
    return load_model(make_small("chat", materials, tmp_path / "chat"))


def prompt_of(model, limit=512, rows=CHAT):
    (ids,) = model._encode_rows(rows, limit)
    assert len(ids) <= limit
    return model.codec.tokenizer.decode(ids.tolist())


def test_a_chat_is_the_templates_own_prompt(chat_model):
    texts = [*CHAT["context"][0][:-1], "Since when?\nf1 m0"]
    messages = [{"role": r, "content": t} for r, t in zip(CHAT["roles"][0], texts, strict=True)]
    theirs = chat_model.codec.tokenizer.apply_chat_template(messages, add_generation_prompt=True)
    assert chat_model._encode_rows(CHAT, 512)[0].tolist() == theirs["input_ids"]


def test_a_long_chat_loses_whole_exchanges_before_its_system_prompt(chat_model):
    last = {"context": [["Be brief.", "Since when?"]], "roles": [["system", "user"]]}
    size = len(chat_model._encode_rows(CHAT | last, 512)[0])
    assert prompt_of(chat_model, size + 8) == prompt_of(chat_model, rows=CHAT | last)
    long = CHAT | last | {"context": [["Be brief.", "Well, " * 200 + "since when?"]]}
    cut = prompt_of(chat_model, size + 8, long)
    assert "be brief." in cut and "since when?\nf1 m0" in cut
    with pytest.raises(InputError, match="context_tokens"):
        prompt_of(chat_model, 8)


def test_a_template_with_no_system_role_still_reads_the_prompt(chat_model):
    refusal = "{% if messages[0].role != 'user' %}{{ raise_exception('No.') }}{% endif %}"
    chat_model.codec.tokenizer.chat_template = refusal + TEMPLATE
    assert prompt_of(chat_model).startswith("__start__user\nbe brief.")


def test_training_and_chat_read_the_system_prompt(chat_model, tmp_path, caplog, monkeypatch):
    import pyarrow as pa

    from evenspeak.io.tables import write_table
    from evenspeak.models.chat import Chat
    from evenspeak.models.training.data import load_dataset

    write_table(tmp_path / "t.parquet", pa.table(CHAT | {"label": ["Since May."], "bin": ["f0m0"]}))
    data = load_dataset(chat_model, tmp_path / "t.parquet", TrainingSettings(label_tokens=2))
    assert data.examples[0].context.tolist() == chat_model._encode_rows(CHAT, 512)[0].tolist()
    assert "1 of 1 replies. Raise `label_tokens`" in caplog.text

    chat, decode = Chat(tmp_path / "chat", system="Be brief."), chat_model.codec.tokenizer.decode
    monkeypatch.setattr(chat._generator, "reply", lambda ids, *_: [decode(ids[0].tolist())])
    chat.turns += ["Hi.", "Hello."]
    assert chat.say("Well?").startswith(
        "__start__system\nbe brief.__end__\n__start__user\nhi.__end__\n__start__assistant\nhello."
    )


def test_init_measures_limits_that_keep_a_chats_turns_whole(materials, tmp_path, monkeypatch):
    from evenspeak.pipeline._init import rehearsal

    monkeypatch.setattr(rehearsal, "_MOST_ROUNDS", 1)
    folder = make_small("chat", materials, tmp_path)
    long, roles = "The queen asks. " * 80, ["system", "user", "assistant", "user"]
    rows = {
        "context": [[long, long, "Yes.", "Who?"], ["Hi"]],
        "roles": [roles, ["user"]],
        "label": ["The queen does. " * 30, "Oh"],
        "control": [None, None],
    }
    rows = {key: values * 2 for key, values in rows.items()}
    task = {"model": str(folder), "trust_remote_code": False, "threads": 1, "rows": rows}
    task |= {"settings": {"lora_rank": 2}, "reply_batch_size": 1}
    facts = {key: value for fact in rehearsal.facts(task) for key, value in fact.items()}
    model, limits = load_model(folder), facts["limits"]
    prompt = model.codec.decode(model._encode_rows(rows, limits["context_tokens"])[0])
    # The system prompt is whole, and the long exchange after it is dropped.
    assert prompt.count("asks") == 80 and "who?" in prompt
    assert model.encode_labels(rows["label"], limits["label_tokens"])[0][-1] == model.end_id
    assert min(facts["update"], facts["reading"], facts["reply"]) > 0
