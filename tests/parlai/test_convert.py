import json
import os
import shutil
import sys

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

from evenspeak.errors import InputError
from evenspeak.models.parlai import _ignored, weights
from evenspeak.models.parlai.codec import ParlaiCodec
from evenspeak.models.parlai.convert import _KEPT_OPTIONS, convert
from evenspeak.models.parlai.installed import require_parlai
from evenspeak.models.transformer.model import Transformer
from tests.parlai.made_by_parlai import make_dictionary, make_model, model_files
from tests.sources.light_files import tarball

pytestmark = pytest.mark.xdist_group("parlai")


@pytest.fixture
def model(parlai_model, tmp_path):
    """A copy to tamper with."""
    return shutil.copytree(parlai_model.parent, tmp_path / "copy") / "model"


def change_options(model, **changes):
    path = model.with_suffix(".opt")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def refused(source, tmp_path, message):
    with pytest.raises(InputError, match=message):
        convert(source, tmp_path / "out" / "base")
    assert not list((tmp_path / "out").iterdir())


def same_weights(one, other):
    return (one / "model.safetensors").read_bytes() == (other / "model.safetensors").read_bytes()


def test_transformers_alone_scores_a_label_as_parlai_does(parlai_model, converted):
    from parlai.core.agents import create_agent_from_model_file

    agent = create_agent_from_model_file(str(parlai_model), {"skip_generation": True})
    text, label = "Have you seen the queen?\nf1 m0", "I'm taking the map."
    agent.observe({"text": text, "eval_labels": [label], "episode_done": True})
    context, target = ParlaiCodec.load(converted).encode([text, label])
    model = AutoModelForSeq2SeqLM.from_pretrained(converted)
    logits = model(torch.tensor([context]), decoder_input_ids=torch.tensor([[1, *target]])).logits
    logits[..., 1] = -torch.inf
    loss = torch.nn.functional.cross_entropy(logits[0], torch.tensor([*target, 2]))
    assert loss.item() == pytest.approx(agent.act()["metrics"]["loss"].value(), abs=1e-4)


def test_an_archive_as_old_torch_and_another_machine_left_it(model, converted, tmp_path):
    states = torch.load(model, weights_only=False)
    torch.save(states, model, _use_new_zipfile_serialization=False)
    change_options(model, dict_file="zoo:a/b.dict", init_model="zoo:a/b", fp16_impl="apex")
    files = {f"./folder/{name}": content for name, content in model_files(model.parent).items()}
    (tmp_path / "model.tar.gz").write_bytes(tarball(files))
    convert(tmp_path / "model.tar.gz", tmp_path / "base")
    assert same_weights(tmp_path / "base", converted)
    assert all(path.is_file() for path in (tmp_path / "base").iterdir())


def test_fp16_weights_and_a_dictionary_without_its_padding_are_converted(model, tmp_path):
    states = torch.load(model, weights_only=False)
    torch.save({"model": {name: w.half() for name, w in states["model"].items()}}, model)
    convert(model, tmp_path / "base")
    assert len(ParlaiCodec.load(tmp_path / "base")) == len(states["model"]["embeddings.weight"])
    assert AutoModelForSeq2SeqLM.from_pretrained(tmp_path / "base").dtype == torch.float32


@pytest.mark.parametrize("zipped", [True, False])
def test_a_checkpoint_runs_no_code(model, converted, tmp_path, zipped):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    states = torch.load(model, weights_only=False) | {"extra": MakesAFolder()}
    torch.save(states, model, _use_new_zipfile_serialization=zipped)
    convert(model, tmp_path / "base")
    assert same_weights(tmp_path / "base", converted)
    assert not (tmp_path / "ran").exists()


def test_a_misplaced_weight_fails_the_check(parlai_model, tmp_path, monkeypatch):
    monkeypatch.setitem(weights._NORM2, "decoder", "final_layer_norm")
    refused(parlai_model, tmp_path, "logits differ from ParlAI's")


def test_a_gap_in_the_logits_that_changes_no_prediction_passes(model, tmp_path, monkeypatch):
    output = Transformer.output
    monkeypatch.setattr(Transformer, "output", lambda *arguments: output(*arguments) + 0.05)
    convert(model, tmp_path / "base")
    record = json.loads((tmp_path / "base" / "evenspeak.json").read_text())
    assert record["logit_gaps"]["evenspeak"] == pytest.approx(0.05, abs=1e-3)
    assert record["agreement"]["same_next_token"] == record["agreement"]["tokens"] > 128


@pytest.mark.parametrize("damage", [1, float("nan")])
def test_a_wrong_vector_for_the_last_position_fails_the_check(model, tmp_path, monkeypatch, damage):
    def copy_badly(theirs, ours, copy=weights.copy_from_parlai):
        copy(theirs, ours)
        ours.decoder.embed_positions.weight.data[-1, 0] += damage

    monkeypatch.setattr(weights, "copy_from_parlai", copy_badly)
    refused(model, tmp_path, "perplexity of .* against ParlAI's .* same next token at")


def test_each_ignored_option_that_could_change_a_result_is_named(model, tmp_path, caplog):
    caplog.set_level("INFO", "evenspeak")
    changes = {
        "delimiter": "  ",
        "history_size": 5,
        "attention_dropout": 0.1,
        "beam_block_ngram": 3,
    }
    change_options(model, **changes, beam_size=8, weight_decay=0, tensorboard_log=True)
    convert(model, tmp_path / "base")
    (warning,) = (record.message for record in caplog.records if record.levelname == "WARNING")
    named = "--delimiter '  ', --history-size 5, --attention-dropout 0.1, --beam-block-ngram 3."
    assert named in warning
    assert "--beam-size 8" in caplog.text
    ignored = json.loads((tmp_path / "base" / "evenspeak.json").read_text())["ignored_options"]
    assert ignored.items() >= {**changes, "beam_size": 8, "warmup_updates": 9}.items()
    assert not {"weight_decay", "tensorboard_log"} & set(ignored)


def test_every_option_of_parlais_agent_is_kept_named_or_harmless():
    from parlai.agents.transformer.transformer import TransformerGeneratorAgent
    from parlai.core.params import ParlaiParser

    parser = ParlaiParser(False, False)
    TransformerGeneratorAgent.add_cmdline_args(parser)
    defaults = {action.dest: action.default for action in parser._actions}
    harmless = """
        help helpall gpu no_cuda model_parallel checkpoint_activations fp16_impl gpu_beam_blocking
        interactive_mode skip_generation rank_candidates compute_tokenized_bleu verbose_topk
        dict_file dict_initpath dict_language dict_minfreq dict_maxtokens dict_textfields
        bpe_vocab bpe_merge embedding_type embedding_projection share_word_embeddings
    """
    # Each of these acts only together with an option that is named.
    dependent = """
        adafactor_eps momentum nesterov nus lr_scheduler_patience lr_scheduler_decay max_lr_steps
        beam_block_full_context beam_delay lambda_decay omega_bound p_reset
    """
    known = {*_KEPT_OPTIONS, *weights.PAPER_VARIANT, *_ignored.FIXED, *_ignored.FROM_THE_CONFIG}
    assert set(defaults) - known <= {*harmless.split(), *dependent.split()}
    for key, value in _ignored.FIXED.items():
        assert defaults[key] == ("0.9,0.999" if key == "betas" else value), key


def test_other_token_ids_fail_the_check(model, tmp_path, monkeypatch):
    monkeypatch.setattr("evenspeak.models.parlai.codec._NEWLINE", "")
    refused(model, tmp_path, "ParlAI encodes")


def test_a_dictionary_that_cannot_spell_the_control_token_is_refused(tmp_path):
    make_dictionary(tmp_path, ["for me\nfor them"] * 3)
    make_model(tmp_path)
    refused(tmp_path / "model", tmp_path, "becomes __unk__")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"variant": "prelayernorm"}, "--variant is prelayernorm"),
        ({"dict_tokenizer": "gpt2"}, "--dict-tokenizer is gpt2"),
        ({"embedding_size": 16}, "weights do not fit"),
    ],
)
def test_another_architecture_is_refused(model, tmp_path, changes, message):
    change_options(model, **changes)
    refused(model, tmp_path, message)


def test_missing_and_damaged_files_are_named(model, tmp_path):
    model.write_bytes(model.read_bytes()[:999])
    refused(model, tmp_path, "holds no checkpoint")
    model.with_suffix(".dict.codecs").unlink()
    refused(model, tmp_path, r"model\.dict\.codecs is missing")
    (tmp_path / "a.tgz").write_bytes(tarball(model_files(model.parent)))
    refused(tmp_path / "a.tgz", tmp_path, "holds 0 ParlAI models")


def test_without_parlai_the_message_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "parlai.agents.transformer.transformer", None)
    with pytest.raises(InputError, match=r"pip install --no-deps parlai==1\.7\.2"):
        require_parlai()


def test_the_papers_size_converts_with_the_published_parameter_count(tmp_path):
    known = len(make_dictionary(tmp_path))
    with (tmp_path / "model.dict").open("a") as file:
        file.writelines(f"word{index}\t1\n" for index in range(known, 54_944))
    make_model(tmp_path, embedding_size=512, ffn_size=2048, n_heads=16, n_layers=8, n_positions=512)
    convert(tmp_path / "model", tmp_path / "base")
    record = json.loads((tmp_path / "base" / "evenspeak.json").read_text())
    assert record["parameters"] == 87_508_992
    assert record["logit_gaps"]["evenspeak"] < 1e-3
    assert record["agreement"]["probability_gap"] < 1e-4
    shutil.rmtree(tmp_path)  # It holds 700 MB.
