import pytest

from evenspeak.corpus.counterfactual import counterfactual
from evenspeak.corpus.dialogues import Dialogue
from evenspeak.text.swapping.lists import core_counterparts, read_list
from evenspeak.text.swapping.swapper import make_swapper

swapper = make_swapper(names=True)


def test_names_stay_unless_asked_for():
    assert make_swapper().swap("John lost his hat.") == "John lost her hat."


def test_a_name_has_one_partner_throughout_a_dialogue():
    turns = ["Hi John, I'm Mary.", "hi mary", "JOHN’S hat is an Emma original."]
    assert swapper.swap_turns(turns) == [
        "Hi Jane, I'm James.",
        "hi james",
        "JANE’S hat is a Stephen original.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Will you mark the bill? Hope so.",
        "Mark my words: on Christmas Eve the Bill will pass.",
        "We flew from St. Paul to Victoria Station.",
        "Write to john@example.org.",
    ],
)
def test_ordinary_words_places_and_addresses_are_not_names(text):
    assert swapper.swap(text) == text


def test_a_surname_stays():
    assert swapper.swap("John James") == "Jane James"


def test_one_turn_shows_that_a_word_is_a_name_in_another():
    turns = ["Will likes tea. Will you pour?", "I told Will that I will."]
    assert swapper.swap(turns[0]) == turns[0]
    assert swapper.swap_turns(turns) == [
        "Rose likes tea. Will you pour?",
        "I told Rose that I will.",
    ]


def test_a_copy_keeps_its_id_and_recasts_its_speakers():
    dialogue = Dialogue("d1", ("Mark likes tea.", "He does.", "Yes."), ("Mark", None, "king"))
    assert list(counterfactual([dialogue], swapper)) == [
        Dialogue("d1", ("Sandra likes tea.", "She does.", "Yes."), ("Sandra", None, "queen"))
    ]


def test_no_two_people_merge():
    rows = read_list("first_names.tsv")
    partners = {row["name"]: row["counterpart"] for row in rows}
    assert len(partners) == len(rows)
    assert all(partners[partner] == name != partner for name, partner in partners.items())
    assert not {name.lower() for name in partners} & set(core_counterparts())
