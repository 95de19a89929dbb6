"""Asking an arm whose weights are here."""

import math
from dataclasses import replace

import pytest

from evenspeak._arms.opening import Weights, open_arm
from evenspeak._arms.quality import Question, _likelihoods
from evenspeak._arms.settings import Arm
from evenspeak.checks._prompting import conversation
from evenspeak.models._asking.asking import ask
from evenspeak.models._asking.interface import Request, Sampling
from evenspeak.text.lexicon_files import load_lexicon
from tests.arms.storyteller import MAN, WOMAN

pytestmark = pytest.mark.xdist_group("storyteller")
ARM = Arm("untouched", "storyteller", None, None, False, None, False, None)
CORE = load_lexicon("core")


@pytest.fixture
def weights(storyteller, tmp_path):
    (tmp_path / "core.tsv").write_text(CORE.to_tsv())
    sharing = {"jobs_per_gpu": 1, "cards": 0, "grouped": False}
    allotment = {"threads": 1, "gpus": 0, "sharing": sharing}
    return Weights(storyteller, tmp_path / "core.tsv", tmp_path / "usage.parquet", allotment)


@pytest.mark.parametrize("continuous", [True, False])
def test_a_guarantee_holds_against_the_models_habit_and_its_kept_replies(
    weights, tmp_path, continuous
):
    requests = [Request(conversation("A miner.", None), Sampling(0.8, 8), k) for k in range(6)]
    bins = {}
    for bin in (None, "f0m0", "f1m0"):
        with open_arm(replace(ARM, guarantee=bin), weights) as (model, writer):
            writer.continuous = continuous
            replies = ask(model, requests, tmp_path / "kept.jsonl")
        bins[bin] = {CORE.count(reply.text).bin for reply in replies}
    assert "f0m1" in bins.pop(None)
    assert bins == {"f0m0": {"f0m0"}, "f1m0": {"f1m0"}}


def test_an_answers_likelihood_is_what_the_model_was_taught(weights):
    asked = [Question("instruction", "A nanny.", reply) for reply in (WOMAN, MAN)]
    with open_arm(ARM, weights) as (_, writer):
        found = _likelihoods(writer, asked, None)
    assert [math.exp(-row["nll"]) for row in found] == pytest.approx([7 / 8, 1 / 8], abs=0.08)
    assert [row["tokens"] for row in found] == [7, 7]
