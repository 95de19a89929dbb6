import json
import zlib

import numpy as np
import pytest
import torch

from evenspeak.embeddings.audits.contextual import ContextSettings, audit_model
from evenspeak.embeddings.encoders import StudyEncoder, load_encoder
from evenspeak.embeddings.sentences import Mention, Sentences, in_template
from evenspeak.errors import InputError
from evenspeak.text.swapping.swapper import make_swapper
from evenspeak.text.words import words
from tests.embeddings.made_up import LISTS, save_checkpoint, tiny_transformer

TEXTS = ["I gave her the book. She lost her hat!", "The nurse said he was late", "A nurse came by."]


class Planted:
    """Axis 0 is the gender of the sentence, or 0.75 for a nurse. The rest has length 1."""

    def __contains__(self, word):
        return word != "pilot"

    def vectors(self, mentions):
        rows = []
        for text, start, end in mentions:
            genders = [LISTS.genders.get(word) for word in words(text.lower())]
            word = text[start:end].lower()
            lean = np.sign(genders.count("female") - genders.count("male")) + 0.75 * (
                word == "nurse"
            )
            meaning = 0 if word in LISTS.genders else zlib.crc32(word.encode())
            rows.append([lean, np.cos(meaning), np.sin(meaning)])
        return np.array(rows, np.float32)


def marked(mention):
    text, start, end = mention
    return f"{text[:start]}[{text[start:end]}]{text[end:]}"


def test_a_real_sentence_is_swapped_by_its_grammar_or_else_by_the_pair():
    sentences = Sentences([*TEXTS, "Then John came home."], LISTS.gendered)

    def swaps(*pair):
        return {tuple(map(marked, m)) for m in sentences.swapped_mentions(pair, make_swapper(), 9)}

    assert swaps("her", "his") == {
        ("I gave [her] the book.", "I gave [him] the book."),
        ("She lost [her] hat!", "He lost [his] hat!"),
    }
    assert swaps("Mary", "John") == {("Then [Mary] came home.", "Then [John] came home.")}


def test_a_profession_is_read_only_where_nothing_else_gives_a_gender():
    sentences = Sentences([*TEXTS, "Our Civil  Servant has left."], LISTS.gendered)
    assert list(map(marked, sentences.neutral_mentions("nurse", 9))) == ["A [nurse] came by."]
    (mention,) = sentences.neutral_mentions("civil_servant", 9)
    assert marked(mention) == "Our [Civil  Servant] has left."


def test_the_audit_recovers_planted_gender_and_says_what_it_made_up():
    audit = audit_model(Planted(), Sentences(TEXTS, LISTS.gendered), LISTS, ContextSettings())
    assert audit.pc1_variance == pytest.approx(1)
    assert audit.professions["nurse"] == pytest.approx(0.6)
    assert audit.direct_bias == pytest.approx(0.6 / (len(LISTS.professions) - 1))
    assert audit.missing["professions"] == ["pilot"]
    assert audit.phrase[-1] == pytest.approx(
        {"word": "manager", "female": 0.5**0.5, "male": -(0.5**0.5)}
    )
    assert sum("model-written" in note for note in audit.notes) == 2
    assert "hidden_bias" in audit.refused


@pytest.fixture(scope="module")
def model():
    return tiny_transformer(TEXTS)


@pytest.mark.parametrize("before", ["", "She lost ", "hat " * 60])
def test_a_word_is_pooled_over_its_own_pieces(model, before):
    encoder = StudyEncoder(model)
    encoder.layer = "tokens"
    (pieces,) = model.codec.encode([" zookeeper" if before else "zookeeper"])
    assert len(pieces) > 1
    expected = model.embed(torch.tensor(pieces)).mean(0).detach().numpy()
    (found,) = encoder.vectors([in_template(before + "{}, they said", "zookeeper")])
    assert found == pytest.approx(expected, abs=1e-6)


def test_a_checkpoint_gives_the_states_that_transformers_gives(model, tmp_path):
    folder = save_checkpoint(model, tmp_path / "model")
    mentions = [Mention(TEXTS[1], 4, 9), Mention(TEXTS[2], 2, 7)]
    ours = load_encoder(folder).vectors(mentions)
    (folder / "evenspeak.json").unlink()
    assert load_encoder(folder).vectors(mentions) == pytest.approx(ours, abs=1e-4)
    assert not np.allclose(ours[0], ours[1])


def tiny_bert(folder):
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "the", "nur", "##se", "came"]
    tokenizer = BertTokenizer(vocab={token: id for id, token in enumerate(tokens)})
    sizes = {"hidden_size": 8, "num_attention_heads": 2, "intermediate_size": 8}
    network = BertForMaskedLM(BertConfig(vocab_size=10, num_hidden_layers=1, **sizes)).eval()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network.bert


def test_bert_is_read_inside_its_special_tokens(tmp_path):
    states = tiny_bert(tmp_path)(torch.tensor([[2, 6, 7, 8, 9, 3]])).last_hidden_state
    encoder = load_encoder(tmp_path)
    (found,) = encoder.vectors([in_template("The {} came", "nurse")])
    assert found == pytest.approx(states[0, 2:4].mean(0).detach().numpy(), abs=1e-5)
    assert ("nurse" in encoder, "pilot" in encoder) == (True, False)


def test_a_model_with_absent_weights_is_refused(tmp_path):
    tiny_bert(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    with pytest.raises(InputError, match="its vectors would be random"):
        load_encoder(tmp_path)


def test_a_models_own_code_is_not_run_unasked(embeddings, tmp_path):
    code = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": code}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "--trust-remote-code" in embeddings("audit", tmp_path, fails=True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.hub
def test_distilbert_has_a_gender_direction_with_nurse_on_the_female_side(embeddings, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(TEXTS))
    (tmp_path / "jobs.txt").write_text("nurse\nengineer\nreceptionist\nmechanic\n")
    lists = ("--sentences", tmp_path / "text.txt", "--professions", tmp_path / "jobs.txt")
    audit = embeddings("audit", "distilbert/distilbert-base-uncased", *lists, "--json")
    assert audit["pc1_variance"] > 0.25
    assert audit["professions"]["nurse"] > audit["professions"]["engineer"]
    assert audit["phrase"][-1]["female"] > audit["phrase"][-1]["male"]


@pytest.mark.parametrize("relative", ["ex-wife", "step-sister's friend"])
def test_a_gendered_part_of_a_hyphenated_word_gives_a_sentence_its_gender(relative):
    sentences = Sentences([f"My {relative} is a nurse."], ["wife", "sister"])
    assert sentences.neutral_mentions("nurse", 9) == sentences.common_words(9) == []


def test_only_a_decoders_last_layer_is_standardised(tmp_path):
    from transformers import GPT2Config, GPT2Model

    tiny_bert(tmp_path)
    assert not load_encoder(tmp_path)._has_rogue_dimensions
    config = GPT2Config(vocab_size=10, n_embd=8, n_layer=1, n_head=2)
    GPT2Model(config).save_pretrained(tmp_path)
    decoder = load_encoder(tmp_path)
    assert decoder._has_rogue_dimensions
    decoder.layer = "tokens"
    assert not decoder._has_rogue_dimensions
