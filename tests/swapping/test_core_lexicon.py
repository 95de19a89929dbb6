from evenspeak.text.swapping.lists import read_list
from evenspeak.text.words import fold, words

ROWS = read_list("core.tsv")
GENDER = {row["word"]: row["gender"] for row in ROWS}
COUNTERPART = {row["word"]: row["counterpart"] for row in ROWS}


def test_each_entry_is_one_word_listed_once():
    assert len(GENDER) == len(ROWS)
    assert all(words(fold(word)) == [word] for word in GENDER)
    assert set(GENDER.values()) == {"female", "male"}


def test_no_counterpart_has_its_words_gender():
    assert [word for word in GENDER if GENDER.get(COUNTERPART[word]) == GENDER[word]] == []


def test_over_300_pairs_swap_both_ways():
    males = [word for word in GENDER if GENDER[word] == "male"]
    assert sum(COUNTERPART[COUNTERPART[word]] == word for word in males) > 300


def test_words_whose_usual_sense_has_no_gender_are_left_out():
    assert not {"miss", "count", "host", "actor", "god", "master", "nurse"} & set(GENDER)
