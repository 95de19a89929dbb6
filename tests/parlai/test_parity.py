"""Our engine against ParlAI itself, which is set up here by its own flags."""

import pytest
import torch

from evenspeak.cli.main import main
from evenspeak.io.tables import read_table
from evenspeak.models.decoding.replies import generate_ids
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.loading import load_model
from evenspeak.models.parlai.weights import from_parlai
from evenspeak.models.training._compiled import CompiledUpdater
from evenspeak.models.training._shapes import Shapes
from evenspeak.models.training.data import load_dataset
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.training.updater import Updater
from tests.parlai.made_by_parlai import parse

pytestmark = pytest.mark.xdist_group("parlai")


def observed(agent, row, labels=None):
    from parlai.core.message import Message

    text = "\n".join([*row["context"], row["control"]])
    message = Message(text=text, episode_done=True, **({labels: [row["label"]]} if labels else {}))
    seen = agent.observe(message)
    agent.self_observe(Message())
    return seen


# The tiny clip makes Adam's epsilon matter, as the paper's does over 87 million weights.
@pytest.mark.parametrize(
    ("warmup", "clip", "long", "compiled"),
    [(5, 0.1, 1, False), (0, 1e-5, 48, False), (5, 1e-5, 48, True)],
)
def test_the_loss_follows_parlais_over_20_updates(
    parlai_model, converted, tables, tmp_path, monkeypatch, warmup, clip, long, compiled, compiler
):
    from parlai.core.agents import create_agent

    # From this length, attention takes the sequences one by one.
    monkeypatch.setattr("evenspeak.models.packing._LONG", long)
    flags = {
        "init_model": str(parlai_model),
        "force_fp16_tokens": True,
        "optimizer": "mem_eff_adam",
        "learningrate": 0.01,
        "gradient_clip": clip,
        "lr_scheduler": "invsqrt",
        "warmup_updates": warmup,
        "invsqrt_lr_decay_gamma": 4,
        "text_truncate": 30,
        "label_truncate": 9,
    }
    agent = create_agent(parse(tmp_path, **flags))
    same = {"warmup_updates": warmup, "decay_gamma": 4, "context_tokens": 30, "label_tokens": 9}
    settings = TrainingSettings(0.01, clip=clip, dropout=0, precision="fp32", **same)
    model = load_model(converted)
    encoded = load_dataset(model, tables / "train.parquet", settings).examples
    if compiled:
        updater = CompiledUpdater(model, settings, Shapes.plan(encoded, 12))
    else:
        updater = Updater(model, settings)
        updater.tokens_per_pass = 150  # So that each batch takes several passes.
    rows = read_table(tables / "train.parquet").to_pylist()

    ours, theirs = [], []
    for update in range(20):
        batch = slice(12 * update, 12 * (update + 1))
        ours.append(updater.update(encoded[batch], settings.rate_after(update, 20)))
        acts = agent.batch_act([observed(agent, row, "labels") for row in rows[batch]])
        theirs.append(sum((act["metrics"]["loss"] for act in acts), None).value())
    assert theirs[-1] < theirs[0] - 1
    assert ours == pytest.approx(theirs, abs=1e-3)
    embeddings = from_parlai(agent.model, model.codec).shared.weight
    assert torch.allclose(model.shared.weight, embeddings, atol=1e-3)


@pytest.fixture(scope="module", params=["bpe", "bytelevelbpe"])
def exported(request, trained, tmp_path_factory):
    """Our model, and the file that it was exported to, in a folder that has since moved."""
    folder = tmp_path_factory.mktemp("exported")
    assert main(["export", str(trained[request.param]), "-o", str(folder / "a" / "model")]) == 0
    return load_model(trained[request.param]), (folder / "a").rename(folder / "b") / "model"


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ({}, {}),
        ({"max_tokens": 6}, {"label_truncate": 6}),
        ({"method": "beam"}, {"inference": "beam", "beam_size": 5}),
        (
            {"method": "beam", "min_tokens": 7, "max_tokens": 10},
            {"inference": "beam", "beam_size": 5, "beam_min_length": 7, "label_truncate": 10},
        ),
    ],
)
def test_replies_equal_parlais_token_for_token(
    exported, tables, monkeypatch, caplog, settings, flags
):
    from parlai.core.agents import create_agent_from_model_file

    model, file = exported
    agent = create_agent_from_model_file(str(file), flags)
    # ParlAI then gives the ids that it would have turned into text.
    monkeypatch.setattr(agent.dict, "vec2txt", lambda ids: [int(token) for token in ids])
    rows = read_table(tables / "test.parquet").to_pylist()
    theirs = [act["text"] for act in agent.batch_act([observed(agent, row) for row in rows])]
    assert len(set(map(tuple, theirs))) >= 4

    contexts = model.encode_contexts(
        [r["context"] for r in rows], [r["control"] for r in rows], 512
    )
    for size, compiled in ((1, False), (24, False), (10, True)):
        decoding = DecodingSettings(**settings, batch_size=size, precision="fp32", compile=compiled)
        assert generate_ids(model, contexts, decoding) == theirs
    assert "not compiled" not in caplog.text


def test_parlai_reads_and_writes_text_with_an_exported_model(exported, tables):
    from parlai.core.agents import create_agent_from_model_file

    model, file = exported
    agent = create_agent_from_model_file(str(file))
    text = "Have you seen the Queen?\nf1 m0"
    (ids,) = model.codec.encode([text])
    assert agent.dict.txt2vec(text) == ids
    assert "".join(agent.dict.vec2txt(ids).split()) == "haveyouseenthequeen?f1m0"
    assert str(file.parent.parent) not in file.with_suffix(".opt").read_text()


def test_export_refuses_what_is_not_a_model(tmp_path, trained, capsys):
    assert main(["export", str(tmp_path / "nothing"), "-o", str(tmp_path / "model")]) == 1
    assert "nothing holds no model" in capsys.readouterr().err
    assert main(["export", str(trained["bpe"]), "-o", str(tmp_path)]) == 1
    assert "is a folder" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
