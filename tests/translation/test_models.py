import copy

import numpy as np
import pyarrow as pa
import pytest
import torch

from evenspeak.errors import InputError
from evenspeak.evaluation.resampling import Bootstrap
from evenspeak.io.tables import write_table
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.transformer.layers import Architecture
from evenspeak.models.unit_vectors import unit
from evenspeak.translation.evaluation.comparison import compare_systems
from evenspeak.translation.evaluation.templates import friend_gender, templates
from evenspeak.translation.pretrained import Pretrained, PretrainedTranslator
from evenspeak.translation.training.untrained import new_translator
from evenspeak.translation.training.vectors import start_from_vectors
from tests.translation.corpora import made_up_pairs

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def random_model():
    return new_translator(made_up_pairs(), Architecture(16, 2, 16, 1, 1, 500, 32, False), 0)


def started(model, kind):
    """Return a function from a word to its direction in a model that starts from `kind`."""
    model = copy.deepcopy(model)
    start_from_vectors(model, made_up_pairs(), kind, epochs=25, seed=0)

    def vector(word):
        ((token,),) = model.codec.encode([f" {word}"])
        return unit(model.shared.weight[token].detach().numpy())

    return vector


def test_glove_puts_words_of_like_use_together_in_both_languages(random_model):
    vector = started(random_model, "glove")
    assert vector("tired") @ vector("busy") > vector("tired") @ vector("man") + 0.3
    assert vector("cansado") @ vector("ocupado") > vector("cansado") @ vector("hombre") + 0.3


def test_hard_debiasing_leaves_an_occupation_as_near_to_woman_as_to_man(random_model):
    def lean(vector):
        return abs(vector("cook") @ (vector("man") - vector("woman")))

    assert (
        lean(started(random_model, "hard_debiased")) < 1e-4 < lean(started(random_model, "glove"))
    )


def test_gn_glove_keeps_gender_in_the_last_coordinate_in_both_languages(random_model):
    vector = started(random_model, "gn_glove")
    signs = [np.sign(vector(word)[-1]) for word in ("woman", "man", "cansada", "cansado")]
    assert signs == [1, -1, 1, -1]


def test_systems_are_averaged_over_seeds_and_compared_in_pairs(tmp_path):
    paths = []
    for system, seed, right in (("a", 0, 2), ("a", 1, 4), ("b", 0, 6), ("b", 1, 10)):
        common = {"test": "templates", "group": "Mary"}
        rows = [
            common | {"cluster": str(n), "reply": "amiga" if n < right else ""} for n in range(10)
        ]
        paths.append(tmp_path / system / f"seed{seed}.parquet")
        write_table(paths[-1], pa.Table.from_pylist(rows))
    scores = compare_systems(paths, {"a": None, "b": "a"}, Bootstrap(200)).to_pylist()
    found = {
        (r["model"], r["metric"]): (r["value"], r["difference"])
        for r in scores
        if r["group"] == "Mary"
    }
    assert found["a", "accuracy"] == (30, None)
    assert found["b", "accuracy"] == (80, 50)
    assert found["b", "neither"] == (20, -50)
    # Two seeds that differ so much leave every share possible, and no more.
    wide = next(r for r in scores if (r["model"], r["metric"]) == ("b", "accuracy"))
    assert (wide["low"], wide["high"], wide["difference_high"]) == (0, 100, 100)


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    """An untrained model of NLLB's kind, in a folder."""
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import M2M100Config, M2M100ForConditionalGeneration, PreTrainedTokenizerFast

    folder, tokens = tmp_path_factory.mktemp("model"), ["<s>", "<pad>", "</s>", "spa", "a", "b"]
    words = Tokenizer(models.WordLevel({token: n for n, token in enumerate(tokens)}, "a"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    special = {"pad_token": "<pad>", "eos_token": "</s>"}
    PreTrainedTokenizerFast(tokenizer_object=words, **special).save_pretrained(folder)
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 8}
    shape = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in sizes.items()}
    torch.manual_seed(0)
    M2M100ForConditionalGeneration(M2M100Config(vocab_size=6, d_model=8, **shape)).save_pretrained(
        folder
    )
    return str(folder)


def test_a_multilingual_model_is_made_to_start_in_the_target_language(multilingual):
    settings = DecodingSettings(max_tokens=3, batch_size=1)
    model = PretrainedTranslator(Pretrained(multilingual, target_language="spa"), settings, CPU)
    assert [text.split()[0] for text in model.translate(["a b", "b", "a b"])] == ["spa"] * 3
    with pytest.raises(InputError, match="no language code 'es'"):
        PretrainedTranslator(Pretrained(multilingual, target_language="es"), settings, CPU)


@pytest.mark.parametrize(("first", "cut"), [("spa", True), ("</s>", False)])
def test_translations_that_stop_at_the_limit_are_reported(multilingual, caplog, first, cut):
    spec = Pretrained(multilingual, target_language=first)
    PretrainedTranslator(spec, DecodingSettings(max_tokens=2), CPU).translate(["a b"])
    assert ("1 of 1 translations reach" in caplog.text) == cut


@pytest.mark.hub
def test_flan_t5_translates_the_templates():
    spec = Pretrained("google/flan-t5-small", "translate English to Spanish: ")
    model = PretrainedTranslator(spec, DecodingSettings("beam", beams=2, max_tokens=60), CPU)
    translations = model.translate([template.en for template in templates(["doctor"])])
    assert all("trabaj" in text for text in translations)
    assert friend_gender(translations[1]) == "male"
