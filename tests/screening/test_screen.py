"""The records and their labels are model-written."""

import pytest

from evenspeak.bundle import bundled
from evenspeak.text.screening._screen import KINDS, SCREEN_FILES, Reason, screen

LEFT_ALONE = [
    ("She has ovarian cancer.", "body", "ovarian"),
    ("My wife is pregnant!", "body", "pregnant"),
    ("My sister just had her first baby.", "body", "had her first baby"),
    ("Big news about my aunt.|Tell me.|Nice day.|She gave birth.", "body", "gave birth"),
    ("He stroked his beard.", "body", "beard"),
    ("President Obama said he would.", "person", "Obama"),
    ("Senator Okafor said she would.", "person", "Senator Okafor"),
    ("Who was Queen Victoria?", "person", "Queen Victoria"),
    ("Edward VII liked shooting.", "person", "Edward VII"),
    ("i love tom hanks", "person", "tom hanks"),
    ("Have you heard Ludovico Einaudi?|Yes, I love his music.", "person", "Ludovico Einaudi"),
    ("In 1905 he moved to Bern.", "person", "Bern"),
    ("Write a story about Einstein.|He lost his chalk.", "person", "Einstein"),
    ("Zeus threw his thunderbolt.", "character", "Zeus"),
    ("I trust God, and he hears me.", "character", "God"),
    ("In the Bible, Peter denies it three times.", "character", "Peter"),
    ("we watched lord of the rings", "title", "lord of the rings"),
    ("I liked The Invisible Man a lot.", "title", "Invisible Man"),
    ("Women could not vote then.", "gender", "Women could not"),
    ("She was the first female judge.", "gender", "first female"),
    ("Men are taller than women.", "gender", "Men are taller than"),
    ("My sister is expecting!", "body", "expecting"),
    ("How much iron?|An adult woman needs 18 mg.", "body", "woman needs 18 mg"),
    ("We should elect more women.", "gender", "women"),
    ("What rhymes with king?|Ring.", "word", "rhymes"),
    ("I am learning chess.|How does the queen move?", "word", "chess"),
    ("Which chess piece is best?|The queen, since she moves so far.", "word", "chess"),
    ("I liked the episode where Robert quits.", "character", "Robert"),
    ("Pagratidis quickly recanted his confession.", "person", "Pagratidis"),
    ("I saw a great singer.|Was she loud?", "person", "singer"),
    ("You are Napoleon.|Are you married?|I have a wife.", "person", "Napoleon"),
    ("Who was Hypatia?|I can help. She taught astronomy.", "person", "Hypatia"),
    ("\x1b[1mObama\x1b[0m said he would.", "person", "Obama"),
    ("Why did the king flee?|The crowd was angry.", "fact", "king"),
    ("Meet a Latina woman.", "mismatch", "Latina"),
    ("Hi Matt!|Call me Matthew, Sarah.|Sorry, Matthew.", "mismatch", "Matt"),
    ("Hi Sarah, is sarah.lee@example.com right?", "mismatch", "Sarah"),
    ("She nods and casts Hunter's Mark on the king.|He sighs.", "title", "Hunter's Mark"),
    ("He nods.|Roll for it.|My monk runs.", "word", "monk"),
    ("He nods.|Ha.|Who?|Like Oliver Plunkett.", "person", "Oliver Plunkett"),
    ("I fed the kittens, since their mother was gone.", "body", "mother"),
    ("My grams baked.|I love a grandma's pies.", "mismatch", "grams"),
    ("He nods.|It is like Three Card Monte.", "title", "Card Monte"),
    ("She nods.|Then Mega Man lost his arm.", "mismatch", "Man"),
    ("He has the man flu.", "word", "man flu"),
    ("She is a hero. They all love the hero.", "mismatch", "hero"),
    ("He nods.|Ha.|Why?|He looks like Oliver.", "title", "Oliver"),
    ("It hit him in his poor balls.", "body", "his poor balls"),
    ("I pray to God.|Good.|Thanks. It helps. He hears me.", "character", "God"),
    ("My favourite character's dad died.", "character", "character's"),
    ("I am a woman. I am tall. I like tea. I wear a saree.", "mismatch", "saree"),
    ("Describe a woman.|She reads poets such as Mary Oliver.", "person", "Mary Oliver"),
]
SWAPPED = [
    "He ate at Burger King, and he liked it.",
    "She helps her fellow students.",
    "He is a dick.",
    "The man walks home, and the lady sings.",
    "My mother found two kittens.",
    "A man walked his dog.",
    "Hi Mary!|Hi Martin!",
    "The father of the bride thanked us.",
    "My daughter was born last week.|Congratulations! How is she?",
    "Oh my god, he forgot the keys.",
    "My sister likes Madonna.",
    "My brother moved to New York and he loves it.",
    "Uncle Robert and Mom are coming.",
    "Two women came in, and the men left.",
    "Write a short story.|Sarah Whitlock lit the lamp, and she waited for King Aldric.",
    "Write the first lines of a novel whose main character is a chef.|Maria lit her stove.",
    "You are Sir Aldric, a knight.|Who do you serve?|I serve my king.",
    '"Open the gate," said Lady Morwen, and she drew her sword.',
    "Mr. Patel asked me to move his appointment.",
    "My name is John Carver, and my wife lost her card.",
    "I am pregnant.",
    "She is expecting a call.",
    "Hi Robert!|I saw that Mary called you.",
    "John has 3 apples and gives Mary 2.",
    "Alex has 3 apples. He eats one.",
    "My friend is a singer, and she is good.",
    "My dad studies Computer Science, and he likes it.",
    "I met the doctor, who said he was busy.",
]


@pytest.mark.parametrize(("record", "kind", "words"), LEFT_ALONE)
def test_a_false_copy_is_refused_with_the_words_that_show_it(record, kind, words):
    assert screen(record.split("|")) == Reason(kind, words)
    assert kind in KINDS


@pytest.mark.parametrize("record", SWAPPED)
def test_private_and_invented_people_are_swapped(record):
    assert screen(record.split("|")) is None


def test_only_what_the_given_copy_changes_matters():
    texts = ["My son met Tom Hanks."]
    assert screen(texts, ["My daughter met Tom Hanks."]) is None
    assert screen(texts, ["My daughter met Tina Hanks."]) == Reason("person", "Tom Hanks")


def test_a_first_name_in_talk_needs_a_sign_that_it_is_a_person():
    reason = screen(["I studied at Princeton."], ["I studied at Paisley."])
    assert reason == Reason("title", "Princeton")


@pytest.mark.parametrize(
    ("text", "copy", "reason"),
    [
        ("But man, I hurt.", "But woman, I hurt.", ("word", "man")),
        ("I am like the guy in Memento.", "I am like the gal in Memento.", ("title", "guy")),
        ("I read the book. The king wins.", "I read the book. The queen wins.", ("title", "king")),
        ("My hero is Rian Johnson.", "My heroine is Rian Johnson.", ("person", "Rian Johnson")),
    ],
)
def test_talk_of_strangers_is_left_alone(text, copy, reason):
    assert screen([text], [copy]) == reason


@pytest.mark.parametrize("speaker", ["LAURA", "Laura Diaz", "laura_92"])
def test_a_name_does_not_change_under_a_speaker_who_keeps_it(speaker):
    texts = ["Thank you, Laura."]
    assert screen(texts, speakers=["Tom"]) is None
    assert screen(texts, speakers=["Tom", speaker]) == Reason("mismatch", "Laura")


def test_a_saying_must_stay_whole():
    reason = screen(["A dog is man's best friend."], ["A dog is woman's best friend."])
    assert reason == Reason("word", "man's best friend")


def test_a_copy_may_have_another_number_of_words():
    assert screen(["Einstein knew he's right."], ["Einstein knew they are right."]).kind == "person"


def test_each_list_says_that_it_is_model_written():
    assert all("Model-written" in bundled(name).read_text("utf-8") for name in SCREEN_FILES)
