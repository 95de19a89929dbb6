import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenspeak.errors import InputError
from evenspeak.text.bins import GenderCounts, control_token, parse_bin
from evenspeak.text.lexicon import Lexicon
from evenspeak.text.words import words

LEXICON = Lexicon(
    "few", {"she": "female", "wife": "female", "fiancée": "female", "he": "male", "king": "male"}
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Well, sir... no!", ["Well", "sir", "no"]),
        ("I'm the king’s ex-wife", ["I'm", "the", "king’s", "ex-wife"]),
        ("'tis the kings' -- 42", ["tis", "the", "kings", "42"]),
        ("he—she_it", ["he", "she", "it"]),
        ("fiance\u0301-to-be", ["fiance\u0301-to-be"]),
        ("?! :)", []),
    ],
)
def test_a_word_is_letters_or_digits_with_inner_apostrophes_and_hyphens(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("word", "gender"),
    [
        ("KING", "male"),
        ("king’s", "male"),
        ("She'll", "female"),
        ("ex-wife's", "female"),
        ("she-king", "female"),
        ("king-wife", "male"),
        ("fiance\u0301e", "female"),
        ("shell", None),
        ("kingdom", None),
    ],
)
def test_a_word_is_gendered_by_itself_its_stem_or_its_first_gendered_part(word, gender):
    assert LEXICON.gender_of(word) == gender


def test_counts_give_the_bin_and_both_percentages():
    counts = LEXICON.count("He said the king's wife left, and so on... now")
    assert counts == (10, 1, 2)
    assert (counts.bin, counts.pct_gendered_words) == ("f1m1", 30)
    assert counts.pct_male_bias == pytest.approx(200 / 3)


def test_male_bias_is_undefined_without_gendered_words():
    assert GenderCounts(words=5).pct_male_bias is None


@given(
    st.lists(st.sampled_from([*"'’-_.,\n\t\xa0\u0301 ", "he", "She", "s", "x" * 70])).map("".join)
)
def test_counting_agrees_with_looking_up_each_word(text):
    genders = [LEXICON.gender_of(word) for word in words(text)]
    assert LEXICON.count(text) == (len(genders), genders.count("female"), genders.count("male"))


def test_counts_do_not_overflow_in_a_huge_text():
    assert LEXICON.count("a " * 2**20 + "he") == (2**20 + 1, 0, 1)


@pytest.mark.parametrize("name", ["f0m1", "f0 m1", "F0M+", "F⁰M⁺"])
def test_a_bin_may_be_spelt_as_the_papers_do(name):
    assert control_token(parse_bin(name)) == "f0 m1"


def test_an_unknown_bin_is_refused():
    with pytest.raises(InputError, match="f0m0, f1m0"):
        parse_bin("f2m0")
