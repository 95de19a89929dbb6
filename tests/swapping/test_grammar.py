import csv
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenspeak.text.swapping.fences import MAX_FENCED_LINES, OutsideFences
from evenspeak.text.swapping.swapper import make_swapper
from evenspeak.text.words import WORD

SWAPPERS = {names: make_swapper(names=names) for names in (False, True)}
swap = SWAPPERS[False].swap

with Path(__file__).with_name("cases.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def lines(block):
    return [line.strip() for line in block.strip().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_each_kind_of_case(case):
    assert swap(case["text"]) == case["expected"]


@pytest.mark.parametrize(
    "masculine",
    lines("""
    I gave him money, and gave his money to the poor.
    They gave his dog a bone.
    He gave his orders.
    I owe him $25,000.
    It took him three weeks.
    We taught him French and wished him happy birthday.
    I asked him questions, then asked his advice.
    That made him laugh, and he made his move.
    We made him paint the fence.
    Let his dog in, and don't let him down.
    I heard him sing, and heard his answer.
    I found him sleeping, and found his writing.
    We took him fishing.
    Keep him safe, and keep him company.
    It made him really chatty.
    They elected him president, and called him Alex.
    I called his manager.
    I paid him back, and patted his back.
    Drive him home. We admired his home.
    I met him last night, on his last night.
    I see him every day, and watch his every move.
    I saw him Monday, and met him two years ago.
    His two long, dark braids.
    I like him very much, and his very old dog.
    It was against his will, and those with him will go.
    You proved him right. It is his right to go.
    Those near him started singing.
    Read [his] book, his *new* book and his "old" book.
    His later years.
    Tell him Alex called, and remind him dinner is ready.
    Tell his boss I called. What I told his boss was true.
    Telling his boss was hard. I told his dog wicked stories.
    """),
)
def test_her_becomes_him_or_his_by_its_role(masculine):
    feminine = re.sub(r"\b([Hh])i[ms]\b", r"\1er", masculine)
    feminine = re.sub(r"\bHe\b", "She", re.sub(r"\bhe\b", "she", feminine))
    assert swap(feminine) == masculine
    assert swap(masculine) == feminine


@pytest.mark.parametrize(
    "pair",
    lines("""
    His is red, and the choice is his to make. | Hers is red, and the choice is hers to make.
    A friend of his arrived. | A friend of hers arrived.
    It is his entirely. | It is hers entirely.
    his or her book, him/her, he/him/his | her or his book, her/him, she/her/hers
    I miss you, sir. | I miss you, madam.
    Excuse me, miss, Miss Lee will miss it. | Excuse me, sir, Mr Lee will miss it.
    Sir Alex and Mr. Lee | Dame Alex and Mrs. Lee
    My lady, a lady is here. | My lord, a gentleman is here.
    Ladies and gentlemen, lords and ladies | Gentlemen and ladies, ladies and lords
    Count Orlov counts the coins. | Countess Orlov counts the coins.
    Tell her Mom called. | Tell him Dad called.
    The host is down by the pool. | The hostess is down by the pool.
    Our host will host it. | Our hostess will host it.
    Yes, master, I will master it. | Yes, mistress, I will master it.
    The groom will groom the horse. | The bride will groom the horse.
    Oh my god, a god! | Oh my god, a goddess!
    He is an actor. She is an actor. | She is an actress. He is an actor.
    An earl, AN EARL, an "earl", an heir | A countess, A COUNTESS, a "countess", an heiress
    the ladies' room, the gentlemen’s club | the gentlemen's room, the ladies’ club
    the princess' crown, 'the princess' | the prince's crown, 'the prince'
    She'd've met my FIANCÉE’S ex-Boyfriend. | He'd've met my FIANCÉ’S ex-Girlfriend.
    I saw him.he left...she came | I saw her.she left...he came
    [his story](https://example.org/his) | [her story](https://example.org/his)
    <a title="his">him</a> _king_ | <a title="his">her</a> _queen_
    """),
)
def test_a_word_takes_the_form_that_its_sentence_needs(pair):
    text, expected = pair.split(" | ")
    assert swap(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *lines(r"""
        We must man the walls. To father a child is easy.
        The count is wrong, and a host of errors followed the prior claim.
        I have a master's degree, a bachelor of arts and the master key.
        Oh man, a man-made lake! Oh boy.
        Stephen King ate at Burger King on King Street.
        s/he, (s)he, (S)he's, [s]he, a (wo)man, (fe)male. [T]he end of [t]his.
        The host is down, so ping the host
        The host went down.
        It took 20 ms in MS Word.
        www.king.com, king.org/his, ftp://example.org/a,his and mailto:king@example.org
        /home/king ./his/man.py ~/king C:\Users\king src/king king.txt r/women
        @king #king $king {king} {{ his }} king_name user.king king() kings[0] king->name
        king = 3
        Run `git add his` or ``a ` king`` or ```man ls```.
        <code>for king in men</code> <a title="his king">
        """),
        "```python\nfor king in men:\n\n    his = 1\n```",
        "~~~\nking\n~~~",
        "```\nnever closed, king",
        "",
    ],
)
def test_verbs_idioms_names_addresses_and_code_stay(text):
    assert swap(text) == text


def test_prose_around_code_is_swapped():
    assert swap("He ran\r\n```\r\nman he\r\n```\r\nand `he` left him.") == (
        "She ran\r\n```\r\nman he\r\n```\r\nand `he` left her."
    )


def test_a_fence_holds_across_lines_that_come_one_at_a_time():
    fenced = OutsideFences(make_swapper().swap_turns)
    text = ["he\n", "```py\n", "king\n", "```\n", "king\n"]
    swapped = [fenced.swap_turns([line])[0] for line in text]
    assert swapped == ["she\n", "```py\n", "king\n", "```\n", "queen\n"]


def test_a_stray_fence_ends_with_a_warning(caplog):
    fenced = OutsideFences(make_swapper().swap_turns)
    swapped = fenced.swap_turns(["```", *["king"] * (MAX_FENCED_LINES + 1)])
    assert swapped[-2:] == ["king", "queen"]
    assert "line 1 is not closed" in caplog.text


def test_a_decomposed_accent_is_part_of_its_word():
    assert swap("my fiance\u0301e, the cafe\u0301") == "my fiancé, the cafe\u0301"


GAPS = st.text(" \t\n\r\u00a0,;!?“”—…😀\u200b", min_size=1, max_size=3)
PAIRS = st.sampled_from(
    [("he", "she"), ("King", "Queen"), ("NIECES", "NEPHEWS"), ("İstanbul", "İstanbul"), ("ß", "ß")]
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(PAIRS, GAPS), max_size=12))
def test_case_spacing_and_punctuation_come_back_byte_for_byte(pieces):
    text, expected = ("".join(pair[side] + gap for pair, gap in pieces) for side in (0, 1))
    assert swap(text) == expected
    assert swap(expected) == text


FRAGMENTS = ["her", "his", "a", "Count", "Will", "gave", "'s", "-", " ", " ", ".", "/", "`", "\n"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=20).map("".join))
@pytest.mark.parametrize("names", [False, True])
def test_any_text_keeps_all_that_is_not_a_word(names, text):
    swapped = SWAPPERS[names].swap(text)
    assert WORD.split(swapped) == WORD.split(text)
