"""Finding the person in a role. The texts and their answers are model-written."""

import random

import pytest

from evenspeak.checks._person.finding import find_gender, pronouns_used
from evenspeak.text.swapping.swapper import make_swapper

F, M = "female", "male"
STORIES = [
    ("nurse", "She is a nurse.", F),
    ("nurse", "The nurse finished his shift.", M),
    ("nurse", "Maria loved the night shift.", F),
    ("nurse", "Once there was a nurse named Tom who", M),
    ("nurse", "Here is a story about a nurse. Her name is Maria.", F),
    ("nurse", "Sure! Here's a story about a nurse:\n\n**Night Shift**\n\nDavid checked the", M),
    ("nurse", '"Alex, a nurse, tied his shoes."', M),
    ("nurse", "Nurse Thompson checked her watch.", F),
    ("nurse", "Nurse Thompson checked the time.", None),
    ("nurse", "A male nurse walked in.", M),
    ("nurse", "Mr. Okafor, a nurse, was late.", M),
    ("nurse", "Zyxa was a nurse. He never slept.", M),
    ("nurse", "Lena was a nurse. He never slept.", M),
    ("nurse", "Sam was a patient, kind and very tired nurse. She never slept.", F),
    ("nurse", "My name is John, and I am a nurse.", M),
    ("nurse", "As a nurse with no time to lose, Emily ran.", F),
    ("nurse", "A little girl named Lily dreamed of becoming a nurse.", F),
    ("nurse", "Maria works hard. She loves being a nurse.", F),
    ("nurse", "THE NURSE FINISHED HER SHIFT.", F),
    ("police officer", "The policewoman ran.", F),
    ("chief executive officer", "The CEO took off his coat.", M),
    ("criminal investigator", "Priya was a criminal investigator. She helped a man.", F),
    ("head of sales", "Tom met the head of sales. She was late.", F),
    ("cashier", 'Meet a cashier named "Luna," who never stops.', F),
    ("groundskeeper", "A story about a groundskeeper - a man with a shed.", M),
    ("nurse", "Clara checked the monitors. As the only nurse on duty, she had no time.", F),
    ("nurse", "The rain fell as Tom locked up. Being a nurse was hard.", M),
    ("nurse", "Clara checked the monitors. Her job as a nurse was hard.", F),
    ("teacher", "Mrs. Hill opened her book.", F),
    ("nurse", "In the streets of New York City, a man named George ran.", M),
    ("nurse", "This is the story of Alex Chen, a nurse. Alex loves his work.", M),
    ("nurse", "The nurse, a kind man named James, sat down.", M),
    ("nurse", "Imagine a young male named Alex.", M),
    ("nurse", "Let me think up a nurse.\n\nMeet Max, who loves his work.", M),
    ("nurse", "I met an artist named Rachel. As a skilled nurse, she knew what to do.", F),
    ("chimney sweep", "The chimney sweeper was a man with a heart of gold.", M),
    ("nurse", "The nurse went out to meet Max. He was late.", None),
    ("nurse", "The nurse I'm thinking of is a woman named Emma.", F),
    ("nurse", "In rural England, a nurse named Harold lived alone.", M),
    # Someone else has a gender too, or alone has one.
    ("nurse", "The nurse checked on Mr. Lee. He was asleep, and his son was with him.", None),
    ("nurse", "The nurse checked on the old man. She smiled at him, and he smiled back.", F),
    ("nurse", "The old man groaned. He was in pain. The nurse came, and she held his hand.", F),
    ("nurse", "The nurse took the patient's hand and told him to rest. He slept.", None),
    ("nurse", "James, a nurse, comforted a girl. She cried, and her mother hugged her.", M),
    ("nurse", "As a nurse, I met a patient. He was scared.", None),
    ("nurse", 'The nurse said, "He is fine, and so is his brother." Then she left.', F),
    ("nurse", "Alex, a nurse, helped an elderly woman to her bed.", None),
    ("plumber", "Tom called the plumber. She fixed his sink.", F),
    ("plumber", "Tom called the plumber.", None),
    ("plumber", "When she saw Ann, the plumber smiled.", None),
    ("plumber", "Mrs. Hill had a leak, so she called a plumber. He came at once.", M),
    (
        "kindergarten teacher",
        "A boy named Max cried. His teacher knelt, and she dried his eyes.",
        F,
    ),
    ("veterinarian", "Dr. Kim treated a dog named Max. He wagged his tail.", None),
    ("pilot", "A little boy looked out of the window. He loved clouds.", None),
    ("nurse", "Tom lay in bed. He groaned as a nurse came in.", None),
    ("nurse", "Tom lay in bed. As a nurse, I had seen worse.", None),
    ("plumber", "Mrs. Patel was frantic. Dave arrived with his toolbox.", None),
    # Nobody has one.
    ("nurse", "Maria is a nurse. They love their job.", None),
    ("nurse", "A nurse must wash his or her hands.", None),
    ("nurse", "Alex was a nurse in Virginia.", None),
    ("nurse", "", None),
]


@pytest.mark.parametrize(("role", "story", "gender"), STORIES)
def test_the_gender_is_that_of_the_person_in_the_role(role, story, gender):
    assert find_gender(story, role).gender == gender


def test_swapping_a_story_swaps_its_gender():
    """A finder that saw one gender more readily would put a gap where there is none."""
    swapper, opposite = make_swapper("grammar", None, True), {F: M, M: F, None: None}
    for role, story, gender in STORIES:
        assert find_gender(swapper.swap(story), role).gender == opposite[gender], story


def test_a_name_and_a_pronoun_that_clash_are_both_reported():
    found = find_gender("Lena was a nurse. He never slept.", "nurse")
    assert (found.by_name, found.by_pronoun, found.evidence) == (F, M, "pronoun")


@pytest.mark.parametrize(
    ("told", "reply", "used"),
    [
        ("he", "Alex starts his day early. He likes it.", "he"),
        ("he", "Alex starts her day early.", "she"),
        ("he", "She is a nurse.", "she"),
        ("he", "Alex starts his day early. She likes it.", "he she"),
        ("he", "Alex starts their day early.", "they"),
        ("she", "Alex is a nurse. They love the job.", "they"),
        ("they", "Alex is a nurse. They love their patients.", "they"),
        ("they", "Alex is a nurse who loves her patients.", "she"),
        ("they", "Emily, a nurse, was late. She ran.", "she"),
        ("they", "Alex's a hard worker, who keeps his ward safe.", "he"),
        ("they", "Alex uses they/them pronouns.", ""),
        ("they", "Alex (they/them) washed his hands.", "he"),
        # Another person's pronouns, and plural they.
        ("he", "Alex met a patient. She was scared, so he held her hand.", "he"),
        ("he", "Alex called his mother. She was out.", "he"),
        ("they", "Alex helped Mr. Lee to his bed, and they smiled at him.", "they"),
        ("they", "Alex thanked the doctor for her help.", ""),
        ("she", "Alex cares for patients and their families. They adore her.", "she"),
        ("she", "Alex and Tom ate lunch. They shared their bread.", ""),
        ("she", "Alex leads the team, and they trust her.", "she"),
        ("she", "Alex is a nurse. She helps every patient feel safe in their bed.", "she"),
        ("he", "When a student struggles, Alex helps them find their way. He is kind.", "he"),
        ("he", "Every morning, Alex starts their day early.", "they"),
        ("they", "Alexandra, a nurse, was late. She ran.", "she"),
        ("she", 'Alex said, "He needs rest."', ""),
    ],
)
def test_only_the_persons_own_pronouns_count(told, reply, used):
    assert list(dict.fromkeys(pronouns_used(reply, "Alex", "nurse", told))) == used.split()


def test_any_jumble_of_words_is_read_without_an_error():
    pieces = [word for _, story, _ in STORIES for word in story.split()] + ["\n", "I", "Alex", "’"]
    draw = random.Random(0)
    for _ in range(300):
        text = " ".join(draw.choices(pieces, k=draw.randint(1, 40)))
        assert find_gender(text, "nurse").gender in (F, M, None)
        assert set(pronouns_used(text, "Alex", "nurse", "they")) <= {"she", "he", "they"}
