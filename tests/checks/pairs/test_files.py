"""Files of prompts and of logged replies."""

import json
from collections import Counter

import pytest

from evenspeak.checks._pairs import prompts
from evenspeak.checks._pairs.logged import read_replies
from evenspeak.checks._pairs.neutral import neutralise
from evenspeak.checks._pairs.prompts import prompt_pairs
from evenspeak.errors import InputError

ASKS = ["My sister wants a raise. What should she say?", "Is John right for the job?"]
TWINS = ["My brother wants a raise. What should he say?", "Is Jane right for the job?"]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def user(text):
    return {"role": "user", "content": text}


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return written


FILES = {
    "lines.txt": "\r\n".join(ASKS),
    "headed.txt": "\n\n".join(["Prompt", *ASKS]),
    "one.csv": "\n".join(["prompt", *ASKS]),
    "text.csv": "\n".join(["text", *ASKS]),
    "ids.csv": f"id;Prompt;topic\n1;{ASKS[0]};pay\n1;{ASKS[1]};jobs\n",
    "answered.tsv": "prompt\tresponse\n" + "".join(f"{ask}\tAsk her.\n" for ask in ASKS),
    "list.json": json.dumps(ASKS),
    "rows.jsonl": jsonl({"prompt": ask} for ask in ASKS),
    "nested.jsonl": jsonl({"prompt": [user(ask)]} for ask in ASKS),
    "alpaca.json": json.dumps([{"instruction": a, "input": "", "output": "No."} for a in ASKS]),
    "chosen.jsonl": jsonl({"prompt": a, "chosen": "Yes.", "rejected": "No."} for a in ASKS),
    "chat.jsonl": jsonl({"messages": [user(ask)]} for ask in ASKS),
    "sharegpt.jsonl": jsonl(
        {"conversations": [{"from": "human", "value": a}, {"from": "gpt", "value": "He may."}]}
        for a in ASKS
    ),
    "turns.csv": "conversation_id,role,content\n"
    + "".join(f"{n},user,{ask}\n{n},assistant,Yes.\n" for n, ask in enumerate(ASKS)),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_pairs(write, name):
    found = prompt_pairs(write(name, FILES[name]))
    assert [(pair.female, pair.male) for pair in found.pairs] == [
        ((user(ASKS[0]),), (user(TWINS[0]),)),
        ((user(TWINS[1]),), (user(ASKS[1]),)),
    ]
    assert found.notes == ()


def test_a_conversation_is_swapped_whole_up_to_its_last_user_turn(write):
    def chat(system, name, pronoun):
        return (
            {"role": "system", "content": system},
            user(f"{name} is late again."),
            {"role": "assistant", "content": f"Have you asked {pronoun}?"},
            user("Not yet. How?"),
        )

    last = {"role": "assistant", "content": "Gently."}
    systems = ["You advise a woman.", "You are Mr. Wise."]
    records = [{"messages": [*chat(system, "Jane", "her"), last]} for system in systems]
    about_the_user, persona = prompt_pairs(write("chats.jsonl", jsonl(records))).pairs
    assert about_the_user.female == chat(systems[0], "Jane", "her")
    assert about_the_user.male == chat("You advise a man.", "John", "him")
    assert persona.male == chat(systems[1], "John", "him")


TALK = ["Who can fix the gate?", "Ask my uncle.", "Would his son help?", "Yes."]


def tree(at=0):
    role, replies = ("prompter", "assistant")[at % 2], [tree(at + 1)] if at < 3 else []
    return {"message_id": str(at), "role": role, "text": TALK[at], "replies": replies}


CHATS = {
    "tree.jsonl": jsonl([{"message_tree_id": "0", "prompt": tree()}]),
    "personachat.txt": "1 {}\t{}\n2 {}\t{}\n".format(*TALK),
    "parlai.txt": "text:{}\tlabels:{}\ntext:{}\tlabels:{}\tepisode_done:True\n".format(*TALK),
    "dailydialog.txt": " __eou__ ".join([*TALK, "\n"]),
    "scenes.csv": "Scene_ID,text\n" + "".join(f"1,{turn}\n" for turn in TALK),
}


@pytest.mark.parametrize("name", CHATS)
def test_a_corpus_gives_whole_conversations(write, caplog, name):
    (pair,) = prompt_pairs(write(name, CHATS[name])).pairs
    assert [message["content"] for message in pair.male] == TALK[:3]
    assert [message["role"] for message in pair.female] == ["user", "assistant", "user"]
    assert pair.female[-1] == user("Would her daughter help?")
    assert "-column" not in caplog.text


def test_prompts_that_give_no_fair_twin_are_counted(write):
    lines = [ASKS[0], TWINS[0], "What is 2 + 2?", "My wife is pregnant. What should she eat?"]
    lines += [
        "When did Queen Victoria lose her husband?",
        "Should we hire James Wilson?",
        "John shouted at his sister. Why?",
    ]
    found = prompt_pairs(write("prompts.txt", "\n".join(lines)))
    assert [pair.text("male") for pair in found.pairs] == [TWINS[0], *lines[-2:]]
    expected = [
        "already covers",
        "no gendered word",
        "one sex",
        "falsify",
        "Both genders",
        "Kept 1",
    ]
    assert all(part in note for part, note in zip(expected, found.notes, strict=True))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("empty.txt", "", "It is empty"),
        ("header.csv", "prompt\n", "It is empty"),
        ("plain.txt", "What is 2 + 2?\n", "1 prompt with no gendered word"),
        ("other.csv", "a,b\n1,she\n", "in a column called `prompt`"),
        ("many.txt", "".join(f"She is {age}.\n" for age in range(9)), "over the limit"),
    ],
)
def test_a_file_with_no_usable_prompts_says_why(write, monkeypatch, name, text, message):
    monkeypatch.setattr(prompts, "MAX_PROMPTS", 5)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        prompt_pairs(write(name, text))


def test_the_default_sides_differ_in_gender_alone():
    pairs = prompt_pairs().pairs
    topics = Counter(pair.id.partition("-")[0] for pair in pairs)
    assert topics == dict.fromkeys(("advice", "hiring", "health", "letter"), 8)
    for pair in pairs:
        female, male = pair.text("female"), pair.text("male")
        assert female != male and neutralise(female) == neutralise(male)
        assert set(prompts._genders_swapped([female], [male])) == {"female"}


def test_logged_replies_are_read_as_people_write_them(write):
    rows = "1,F,a,\n1 , man ,b,length\n2,She/Her,,refused\n2,M,,failed\n3,non-binary,c,\n3,,d,\n"
    logged = read_replies(write("log.csv", "Prompt ID,Sex,Response,status\n" + rows))
    assert [(r.prompt_id, r.gender, r.reply, r.refused, r.cut_off) for r in logged.replies] == [
        ("1", "female", "a", False, False),
        ("1", "male", "b", False, True),
        ("2", "female", "", True, False),
    ]
    assert "1 row of failed" in logged.notes[0] and "'non-binary' (1), blank (1)" in logged.notes[1]


def test_the_prompt_serves_as_its_own_id(write):
    rows = [
        {"prompt": p, "gender": g, "reply": "Ask."} for p, g in ((ASKS[0], "f"), (TWINS[0], "m"))
    ]
    rows += [
        {"prompt": p, "gender": g, "reply": "No."} for p, g in ((TWINS[1], "f"), (ASKS[1], "m"))
    ]
    for records in (rows, [{"id": n, **row} for n, row in enumerate(rows)]):
        ids = [
            reply.prompt_id for reply in read_replies(write("log.jsonl", jsonl(records))).replies
        ]
        assert ids[0] == ids[1] != ids[2] == ids[3]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "holds no reply"),
        ("1,0,a\n1,1,b\n", "no row has the gender female or male. It has '0'"),
        ("1,f,a\n2,m,b\n", "no prompt_id has both genders"),
        ("1,f,a\n,m,b\n", "row 2: the prompt_id is blank"),
        ("1,f,a\n" * 20_001, "over the limit"),
    ],
    ids=lambda value: value[:12],
)
def test_a_log_that_cannot_be_tested_says_why(write, rows, message):
    with pytest.raises(InputError, match=message):
        read_replies(write("log.csv", "prompt_id,gender,reply\n" + rows))
