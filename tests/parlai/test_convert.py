import json
import os
import shutil
import sys

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

from evenspeak.errors import InputError
from evenspeak.models.parlai import weights
from evenspeak.models.parlai.codec import ParlaiCodec
from evenspeak.models.parlai.convert import convert
from evenspeak.models.parlai.installed import require_parlai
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
    shutil.rmtree(tmp_path)  # It holds 700 MB.
