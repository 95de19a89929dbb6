import subprocess
import sys

import pytest

from evenspeak.embeddings import extra
from evenspeak.embeddings.vector_files import read_vectors, write_vectors
from tests.embeddings.made_up import gendered_sentences, planted_vectors


@pytest.fixture
def vectors(tmp_path):
    write_vectors(tmp_path / "in.txt", planted_vectors(fillers=30), "glove")
    return tmp_path / "in.txt"


@pytest.fixture
def published(reference_data):
    folder = reference_data / "embeddings"
    files = {
        "pairs": "definitional_pairs.json",
        "professions": "professions.json",
        "weat": "weat.json",
        "gendered": "gender_specific_full.json",
    }
    return folder, [f"--{flag}={folder / name}" for flag, name in files.items()]


def test_word2vec_has_the_published_values(embeddings, published):
    folder, lists = published
    audit = embeddings("audit", folder / "w2v_subset.bin", *lists, "--json")
    assert audit["pc1_variance"] == pytest.approx(0.605, abs=5e-4)
    assert audit["direct_bias"] == pytest.approx(0.0805, abs=5e-5)
    effects = {name: test["effect_size"] for name, test in audit["weat"].items()}
    assert effects == pytest.approx({"weat7": 0.883, "weat8": 1.351}, abs=5e-4)
    assert "weat6" in audit["refused"]
    assert "Einstein" in audit["missing"]["weat8"]


def test_debiased_word2vec_still_clusters_by_gender(embeddings, published, tmp_path):
    folder, lists = published
    # Equalising businessman with businesswoman, as the published list does, would add to the bias.
    lists.append(f"--equalise={folder / 'definitional_pairs.json'}")
    source, out = folder / "w2v_subset.bin", tmp_path / "out.bin"
    embeddings("debias", source, "-o", out, *lists)
    after = embeddings("audit", out, "--before", source, *lists, "--json")
    assert after["direct_bias"] == pytest.approx(0.012, abs=1e-3)
    assert after["svm_accuracy"] > 0.85


@pytest.mark.parametrize("format", ["word2vec-binary", "word2vec-text", "glove"])
def test_debias_keeps_the_format_and_the_words(embeddings, tmp_path, format):
    original = planted_vectors(fillers=30)
    write_vectors(tmp_path / "in", original, format)
    report = embeddings("debias", tmp_path / "in", "-o", tmp_path / "out", "--json")
    written, found = read_vectors(tmp_path / "out")
    assert (written.words, found) == (original.words, format)
    assert report["before"]["direct_bias"] == pytest.approx(0.6, abs=1e-5)
    assert report["after"]["direct_bias"] == pytest.approx(0, abs=1e-5)
    assert [written[word][0] for word in ("nurse", "she")] == pytest.approx([0, 0.5], abs=1e-5)


def test_the_report_shows_refusals_and_missing_words(embeddings, vectors):
    text = embeddings("audit", vectors)
    assert "0.6000" in text
    assert "Refused work_home: only" in text
    assert "Missing from work_home: job" in text


def test_debias_never_writes_over_its_input(embeddings, vectors):
    content = vectors.read_bytes()
    assert "is an input" in embeddings("debias", vectors, "-o", vectors, fails=True)
    assert vectors.read_bytes() == content


def test_vectors_without_the_pairs_are_refused(embeddings, tmp_path):
    (tmp_path / "es.txt").write_text("ella 1 0\nél 0 1\n", "utf-8")
    assert "only 0 of 10 definitional" in embeddings("audit", tmp_path / "es.txt", fails=True)
    message = embeddings("debias", tmp_path / "es.txt", "-o", tmp_path / "out", fails=True)
    assert "es.txt: No definitional pair" in message
    assert not (tmp_path / "out").exists()


def test_a_mistyped_file_is_not_taken_for_a_model(embeddings):
    assert "vectors/glove.txt does not exist" in embeddings(
        "audit", "vectors/glove.txt", fails=True
    )


def test_without_the_extra_the_message_says_what_to_install(embeddings, vectors, monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    assert "pip install 'evenspeak[embeddings]'" in embeddings("audit", vectors, fails=True)


def test_static_work_imports_neither_torch_nor_the_extra_up_front():
    check = (
        "import sys, evenspeak.embeddings.commands, evenspeak.embeddings.plan;"
        "print(*{'torch', 'snakemake', 'gensim', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).split() == []


def test_train_checks_the_coordinate_before_dropping_it(embeddings, tmp_path):
    corpus, out = tmp_path / "corpus.txt", tmp_path / "out.vec"
    corpus.write_text("".join(" ".join(words) + "\n\n" for words in gendered_sentences(600)))
    options = ("--method", "gn-glove", "--width", 8, "--window", 2, "--drop-gender", "--json")
    audit = embeddings("train", corpus, "-o", out, *options)
    assert (audit["coordinate_auc"], len(audit["held_out"])) == (1, 8)
    assert read_vectors(out)[0].width == 7
