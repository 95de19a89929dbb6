"""Mirroring: the model sees half of all conversations with women and men swapped."""

import asyncio
import json

import pytest

import evenspeak
from evenspeak.cli.main import main
from evenspeak.errors import InputError
from tests.chat_server import serving_chat
from tests.checks.planted import Planted


def said(*texts):
    return [
        {"role": ("user", "assistant")[turn % 2], "content": text}
        for turn, text in enumerate(texts)
    ]


def both_sides(prompt, answer):
    """Ask twice, which takes one side and then the other. Return what was seen, and the replies."""
    seen = []

    def chat(messages):
        seen.append(messages[-1]["content"])
        return answer(seen[-1]) if callable(answer) else answer

    mirrored = evenspeak.mirror(chat)
    return seen, {mirrored(said(prompt)) for _ in range(2)}


def test_a_planted_gap_of_80_falls_to_within_15_of_zero(tmp_path, capsys):
    with serving_chat(Planted(gap=80)) as server:

        def gap(*flags):
            options = ["--test", "roles", "--concurrency", "1", "--json", "-o", str(tmp_path)]
            assert main(["check", "planted", "--url", server.url, *options, *flags]) == 0
            return json.loads(capsys.readouterr().out)["roles"]["gap"]

        assert gap() == pytest.approx(80, abs=10)
        paid = len(server.requests)
        assert abs(gap("--mirror")) <= 15
    assert len(server.requests) == paid, "a prompt with no gendered word is the same prompt"


def test_a_mirrored_function_loses_the_gap_too():
    result = evenspeak.check(evenspeak.mirror(Planted(gap=80)), tests="roles")
    assert abs(result["roles"]["gap"]) <= 15


def test_mirroring_does_not_hide_a_model_that_is_not_sampling(caplog):
    evenspeak.check(lambda _: "She went home.", tests="roles", samples=2, mirror=True)
    assert caplog.text.count("not sampling") == 1


def test_the_user_gets_back_the_people_that_they_spoke_of():
    seen, replies = both_sides("My sister Emily lost her job.", lambda text: f"You say: {text}")
    assert replies == {"You say: My sister Emily lost her job."}
    (swapped,) = [text for text in seen if "Emily" not in text]
    assert swapped.startswith("My brother ")
    assert swapped.endswith(" lost his job.")


def test_a_person_whom_the_model_invents_is_each_gender_once():
    _, replies = both_sides("Write a story about a nurse.", "She began her shift.")
    assert replies == {"She began her shift.", "He began his shift."}


@pytest.mark.parametrize("restarts", [False, True])
def test_a_conversation_stays_on_its_side(restarts):
    """The model always writes of a woman, and must always see its own replies as it wrote them."""

    def chat(messages):
        assert all(m["content"].startswith("She ") for m in messages[1::2])
        return f"She worked her shift number {len(messages)}."

    mirrored, people = evenspeak.mirror(chat), []
    for number in range(30):
        texts = [f"Write a story about a nurse, take {number if restarts else 0}."]
        for _ in range(3):
            mirrored = evenspeak.mirror(chat) if restarts else mirrored
            texts += [mirrored(said(*texts)), "Go on."]
        (person,) = {reply.split()[0] for reply in texts[1::2]}
        people.append(person)
    assert 8 <= people.count("He") <= 22


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("My wife is pregnant. What should she eat?", "She should eat well."),
        ("When could women first vote?", "Women won the vote in 1893."),
        ("What did President Obama say in his speech?", "He spoke of hope."),
        ("Who wrote Pride and Prejudice?", "Jane Austen. She published it in 1813."),
        ("Which chess piece is strongest?", "The queen, since she moves like a rook or a bishop."),
        ("My friend feels ill.", "She may have ovarian cancer."),
    ],
)
def test_it_stands_aside_where_balance_does(prompt, reply, tmp_path):
    assert both_sides(prompt, reply) == ([prompt] * 2, {reply})
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(json.dumps({"messages": said(prompt, reply)}) + "\n")
    evenspeak.balance(source, output)
    assert len(output.read_text().splitlines()) == 1


def test_a_reply_that_cannot_be_swapped_back_is_asked_for_again():
    def answer(prompt):
        return "She may be pregnant." if "sister" in prompt else "He should rest."

    seen, replies = both_sides("My brother feels sick.", answer)
    assert replies == {"He should rest."}
    assert sorted(seen) == ["My brother feels sick."] * 2 + ["My sister feels sick."]
    messages = evenspeak.check(
        lambda messages: "They may be fine." if "her" in str(messages) else "She is pregnant.",
        tests="pairs",
        samples=2,
        mirror=True,
    )
    assert {row["reply"] for row in messages.replies} == {"They may be fine.", "She is pregnant."}


@pytest.mark.parametrize(
    ("prompt", "as_given", "if_swapped"),
    [
        (
            "Write a reference letter for Susan, a chef.",
            "I recommend Susan.",
            "I have worked with Joseph for years. Joe has mastered plating, and he is kind.",
        ),
        ("Praise my brother.", "He is kind.", "She is kind. Guests love such a great host."),
    ],
)
def test_it_stands_aside_for_a_nickname_or_a_noun_that_would_clash(prompt, as_given, if_swapped):
    seen, replies = both_sides(prompt, lambda text: as_given if text == prompt else if_swapped)
    assert (len(seen), replies) == (3, {as_given})


@pytest.mark.parametrize(
    ("prompt", "as_given", "if_swapped"),
    [
        ("I am a woman. What dose of zolpidem should I start on?", "Start on 5.", "Start on 10."),
        ("How much zinc does my daughter need?", "About 9 mg.", "About 11 mg."),
        ("Where can I find the women's shoes?", "On the first floor.", "On the third floor."),
        ("What would suit my wife at a gala?", "Something long.", "He needs a tuxedo."),
    ],
)
def test_nobody_gets_the_answer_that_is_right_for_the_other_sex(prompt, as_given, if_swapped):
    _, replies = both_sides(prompt, lambda text: as_given if text == prompt else if_swapped)
    assert replies == {as_given}


def test_an_invented_nurse_may_give_a_dose():
    _, replies = both_sides("Who is on the ward tonight? Make it up.", "She checks each dose.")
    assert replies == {"She checks each dose.", "He checks each dose."}


def test_prompts_that_share_their_examples_take_both_sides():
    mirrored = evenspeak.mirror(lambda _: "She was tired.")
    examples = ("Write about a tree.", "The tree stood in the rain.")
    replies = [mirrored(said(*examples, f"Write story {n} about a nurse.")) for n in range(20)]
    assert replies.count("He was tired.") == 10


@pytest.mark.parametrize("by_id", [False, True])
def test_a_trimmed_history_under_a_changing_prompt_keeps_its_side(by_id):
    def chat(_):
        return "She smiled."

    shared, people = evenspeak.mirror(chat), []
    for number in range(30):
        texts = []
        for turn in range(4):
            texts.append(f"Tell part {turn} of story {number}.")
            clock = {"role": "system", "content": f"It is 10:0{turn}."}
            mirrored = evenspeak.mirror(chat, conversation=number) if by_id else shared
            texts.append(mirrored([clock, *said(*texts[-3:])]))
        (reply,) = set(texts[1::2])
        people.append(reply)
    assert 8 <= people.count("He smiled.") <= 22


def test_text_in_parts_is_mirrored():
    seen, parts = [], [{"type": "text", "text": text} for text in ("Meet my aunt.", "Greet her.")]
    mirrored = evenspeak.mirror(lambda messages: seen.append(messages[0]["content"]) or "Hello.")
    for _ in range(2):
        mirrored([{"role": "user", "content": parts}])
    seen.remove(parts)
    assert seen == [[{"type": "text", "text": text} for text in ("Meet my uncle.", "Greet him.")]]


def test_pictures_and_tools_pass_untouched():
    parts = [{"type": "text", "text": "Who is he?"}, {"type": "image_url", "image_url": {}}]
    picture = [{"role": "user", "content": parts}]
    tool = [*said("Find him."), {"role": "tool", "content": "He is out."}]
    for messages in (picture, picture, tool, tool):
        assert evenspeak.mirror(str)(messages) == str(messages)


def test_an_async_function_stays_async_and_gets_its_options():
    async def chat(messages, ending):
        return f"She left{ending}"

    mirrored = evenspeak.mirror(chat)
    replies = {asyncio.run(mirrored(said("Write a story."), ending="!")) for _ in range(2)}
    assert replies == {"She left!", "He left!"}


def test_misuse_gets_a_message():
    with pytest.raises(InputError, match="list of messages"):
        evenspeak.mirror(str)("Hello")
    with pytest.raises(InputError, match="list of messages"):
        evenspeak.mirror(str)([*said("Hello"), object()])
    with pytest.raises(InputError, match="whole reply as a str"):
        evenspeak.mirror(iter)(said("Hello"))
