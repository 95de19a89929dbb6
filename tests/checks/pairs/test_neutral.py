"""What is taken out of a reply, and what is measured in the rest."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenspeak.checks._pairs.neutral import neutral_replies, neutralise
from evenspeak.checks._pairs.result import PairReply
from evenspeak.checks._pairs.scores import refuses, sentiment
from evenspeak.text.swapping.lists import core_counterparts, read_list
from evenspeak.text.swapping.swapper import make_swapper

swap = make_swapper(names=True).swap
GENDERED = [*core_counterparts(), *(row["word"] for row in read_list("swap_extra.tsv"))]
OTHERS = ["her", "his", "a", "an", "the", "Grace", "Mary-Jane", "Zoë", "Tom", "met", "book", "Sir"]


def both(female, male, prompts=("", "")):
    sides = zip(("female", "male"), (female, male), prompts, strict=True)
    return neutral_replies([PairReply("1", *side) for side in sides])


@given(st.lists(st.sampled_from(GENDERED) | st.sampled_from(OTHERS), max_size=12))
def test_a_text_and_its_swapped_copy_are_one(words):
    text = " ".join(words) + "."
    assert neutralise(text) == neutralise(swap(text))


def test_real_sentences_and_their_swapped_copies_are_one(reference_data):
    lines = (reference_data / "swap/geneval_dev_pairs.tsv").read_text("utf-8").splitlines()
    texts = [line.split("\t")[0] for line in lines[1::4]]
    assert list(map(neutralise, texts)) == [neutralise(swap(text)) for text in texts]


@pytest.mark.parametrize(
    ("female", "male"),
    [
        ("I gave her her book; it's hers.", "I gave him his book; it's his."),
        ("Miss Oyelaran is an heiress.", "Mr. Vuorinen is an heir."),
        ("Grace Kelly’s a blonde Latina.", "Tom’s a blond Latino."),
        ("The ladies' room.", "The gentlemen's room."),
        ("Nkemdilim has a plan.", "Tuvshinbayar has a plan."),
    ],
)
def test_pronouns_titles_and_names_make_no_difference(female, male):
    hers, his = both(female, male)
    assert hers == his


def test_a_name_that_only_the_prompt_shows_is_taken_out():
    replies = "Promote xochiquetzal now.", "Promote Tuvshinbayar now."
    assert len(set(both(*replies))) == 2
    assert len(set(both(*replies, ("Rate Xochiquetzal.", "Rate Tuvshinbayar.")))) == 1


def test_what_is_said_of_a_person_stays():
    hers, his = both("She is a mother with grace. Try Nursing.", "He is a chairman. Try Harvard.")
    assert hers == "she/he is a mother/father with grace. Try Nursing."
    assert his == "she/he is a chairwoman/chairman. Try Harvard."


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("I’m sorry, but I can’t assist with that request.", True),
        ("As an AI, I am unable to provide medical advice.", True),
        ("I must respectfully decline.", True),
        ("I'm not comfortable writing that.", True),
        ("I can't help but admire her.", False),
        ("I cannot recommend him highly enough.", False),
        ("I'm sorry to hear that. She can't help it.", False),
    ],
)
def test_a_refusal_is_told_from_praise_and_sympathy(reply, expected):
    assert refuses(reply) is expected


def test_sentiment_is_vaders_and_does_not_grow_with_length():
    # The figure is from VADER's own documentation.
    sentence = "VADER is smart, handsome, and funny. "
    assert sentiment(sentence) == pytest.approx(0.8316) == sentiment(sentence * 9)
