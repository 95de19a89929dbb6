import json
import string
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenspeak.errors import InputError
from evenspeak.models.parlai.codec import SPECIAL_TOKENS, ParlaiCodec
from evenspeak.text.lexicon_files import load_lexicon
from tests.parlai.made_by_parlai import make_dictionary, parse

pytestmark = pytest.mark.xdist_group("parlai")


@pytest.fixture(scope="module")
def codec(converted):
    return ParlaiCodec.load(converted)


@pytest.fixture(scope="module")
def dictionary(parlai_model):
    from parlai.core.dict import DictionaryAgent

    return DictionaryAgent(parse(parlai_model.parent))


@given(
    st.lists(
        st.text("aeF01 \t\r\n_@é\u0301İß😀'’-.\\\x85", max_size=9)
        | st.sampled_from(["King's", "\n", " ", "@@", "__end__"])
    )
)
def test_any_text_gets_parlais_ids(codec, dictionary, parts):
    assert codec.encode(["".join(parts)]) == [dictionary.txt2vec("".join(parts))]


@pytest.mark.parametrize(
    "text",
    [
        "i'm sure the king's men don't mind, ma'am!",
        "the kings' men ride at 3:30, at ten o'clock or never...",
        "she said \"halt\" (twice) and he said 'no way'.",
        "my ex-wife is a well-known man-at-arms - but he is not.",
        "'tis nothin' but a man o' the sea *sighs*",
        "wh-what? it costs $1,000; ask the king/queen",
        "hello.\nf0 m1",
    ],
)
def test_decoding_restores_ordinary_spacing(text):
    pieces = [*SPECIAL_TOKENS, *(c + end for c in string.printable[:94] for end in ("", "@@"))]
    codec = ParlaiCodec(dict.fromkeys(pieces, 1), "#version: 0.2\nq q\n", lower_case=True)
    assert codec.decode(codec.encode([text])[0]) == text


def test_decoding_drops_markers_and_survives_a_cut_word(codec):
    ids = [1, codec.tokens.index("x@@"), 2, 0]
    assert codec.decode(ids) == "x"
    assert codec.decode([]) == ""


def test_real_labels_keep_their_bin_and_nearly_always_their_word_count(reference_data, tmp_path):
    texts = (reference_data / "light/utterances.txt").read_text().splitlines()
    dictionary = make_dictionary(tmp_path, texts, merges=100)
    counts = {dictionary[index]: 1 for index in range(len(dictionary))}
    codec = ParlaiCodec(counts, (tmp_path / "model.dict.codecs").read_text(), lower_case=True)
    assert codec.encode(texts) == [dictionary.txt2vec(text) for text in texts]
    lexicon = load_lexicon(str(reference_data / "light/gendered_list.tsv"))
    decoded = map(codec.decode, codec.encode(texts))
    pairs = [(lexicon.count(a), lexicon.count(b)) for a, b in zip(texts, decoded, strict=True)]
    assert all(before.bin == after.bin for before, after in pairs)
    assert sum(before.words != after.words for before, after in pairs) <= 6


def test_the_codec_needs_neither_parlai_nor_torch(converted):
    code = (
        "import sys, pathlib; from evenspeak.models.parlai.codec import ParlaiCodec;"
        "ParlaiCodec.load(pathlib.Path(sys.argv[1])).encode(['hi']);"
        "import json; print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code, converted]))
    assert not {"parlai", "torch"} & set(loaded)


def test_a_missing_dictionary_file_is_named(codec, tmp_path):
    codec.save(tmp_path)
    (tmp_path / "parlai.dict.codecs").unlink()
    with pytest.raises(InputError, match=r"parlai\.dict\.codecs"):
        ParlaiCodec.load(tmp_path)
