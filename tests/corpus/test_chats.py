import json

import pyarrow as pa
import pytest

from evenspeak.corpus.counterfactual import counterfactual
from evenspeak.corpus.dialogues import Dialogue, load_dialogues, save_dialogues
from evenspeak.corpus.flattening import EXAMPLES, flatten
from evenspeak.corpus.reading.collect import ReadingSettings, collect_dialogues
from evenspeak.errors import InputError
from evenspeak.evaluation.probes.inputs import ProbeSettings, probe_table
from evenspeak.text.swapping.swapper import make_swapper

SYSTEM = "You serve the queen."
TURNS = ("Who rules?", "She does.", "Since when?", "Since May.")
CHAT = Dialogue("1", TURNS, ("user", "assistant") * 2, SYSTEM)


def messages(user="user", assistant="assistant", keys=("role", "content")):
    said = [("system", SYSTEM), *zip((user, assistant) * 2, TURNS, strict=True)]
    return [dict(zip(keys, message, strict=True)) for message in said]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(header, *names):
    rows = messages(*names)
    return f"{header}\n" + "".join(f"1,{row['role']},{row['content']}\n" for row in rows)


def read(tmp_path, text, **settings):
    file = tmp_path / ("chats.jsonl" if text.startswith("{") else "chats.csv")
    file.write_text(text)
    collect_dialogues([file], tmp_path / "d.parquet", ReadingSettings(**{"chat": True} | settings))
    return list(load_dialogues(tmp_path / "d.parquet"))


def examples(*dialogues, words=512):
    return pa.concat_tables(flatten(dialogues, None, words))


LAYOUTS = {
    "openai": lines({"id": 1, "messages": messages()}),
    "anthropic": lines({"id": 1, "system": SYSTEM, "messages": messages()[1:]}),
    "sharegpt": lines({"id": 1, "conversations": messages("human", "gpt", ("from", "value"))}),
    "alpaca": lines(
        {"id": 1, "system": SYSTEM, "history": [TURNS[:2]]}
        | {"instruction": TURNS[2], "output": TURNS[3]}
    ),
    "preference": lines(
        {"id": 1, "chosen": messages()}
        | {"rejected": [*messages()[:-1], {"role": "assistant", "content": "No."}]}
    ),
    "a message on each line": lines(*({"conversation_id": 1} | m for m in messages())),
    "a column of roles": table("conv_id,role,text", "User", "Assistant"),
    "a column of speakers": table("conv_id,speaker,text", "customer", "bot"),
    "rows of a prompt and a response": "conv_id,system,prompt,response\n"
    + "".join(f"1,{SYSTEM},{TURNS[at]},{TURNS[at + 1]}\n" for at in (0, 2)),
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_the_same_chat(tmp_path, text):
    assert read(tmp_path, text) == [CHAT]


def test_without_the_setting_every_turn_is_learnt_and_the_tables_are_as_before(tmp_path):
    (dialogue,) = read(tmp_path, LAYOUTS["openai"], chat=False)
    found = examples(dialogue)
    assert dialogue.system is None and found.schema == EXAMPLES
    assert found["label"].to_pylist() == list(TURNS[1:])


def test_only_replies_are_learnt_each_under_the_system_prompt():
    first, second = examples(CHAT).to_pylist()
    assert (first["label"], first["turn"], second["label"]) == ("She does.", 1, "Since May.")
    assert second["context"] == [SYSTEM, *TURNS[:3]]
    assert second["roles"] == ["system", "user", "assistant", "user"]


@pytest.mark.parametrize(("words", "kept"), [(2, TURNS[2:3]), (3, TURNS[:3])])
def test_a_short_context_keeps_the_system_prompt_and_starts_with_the_user(words, kept):
    assert examples(CHAT, words=words)["context"][1].as_py() == [SYSTEM, *kept]


def test_greetings_tools_and_double_messages_leave_the_roles_true(tmp_path):
    said = [
        *[("assistant", "Welcome."), ("user", "Hi."), ("user", "Is it wet?"), ("assistant", None)],
        *[("tool", "rain"), ("assistant", "Yes."), ("user", "Thanks.")],
    ]
    text = lines({"messages": [{"role": role, "content": text} for role, text in said]})
    (example,) = examples(*read(tmp_path, text)).to_pylist()
    assert (example["context"], example["label"]) == (["Welcome.", "Hi.\nIs it wet?"], "Yes.")
    assert example["roles"] == ["assistant", "user"]


def test_a_row_with_no_response_does_not_make_the_next_prompt_a_reply(tmp_path):
    (chat,) = read(tmp_path, "conv_id,prompt,response\n1,Hello?,\n1,Anyone?,Here.\n")
    assert chat.turns == ("Hello?\nAnyone?", "Here.")


def test_an_assistant_of_another_name_must_be_named(tmp_path, caplog):
    text = table("conv_id,speaker,text", "Ann", "Support") + "2,Bob,Hello?\n"
    with pytest.raises(InputError, match=r"no assistant answers.*'Support'.*corpus\.assistant"):
        read(tmp_path, text.replace(f"1,system,{SYSTEM}\n", ""))
    assert read(tmp_path, text, assistant="support") == [CHAT]
    assert "'Ann', 'Bob' for users" in caplog.text and "answers a user (1)" in caplog.text


def test_the_copy_swaps_the_system_prompt_and_survives_the_table(tmp_path):
    bare = Dialogue("2", TURNS, CHAT.speakers, "")
    save_dialogues(tmp_path / "d.parquet", counterfactual([CHAT, bare], make_swapper()))
    first, second = load_dialogues(tmp_path / "d.parquet")
    assert (first.system, first.turns[1]) == ("You serve the king.", "He does.")
    assert (second.system, second.turns, second.speakers) == ("", first.turns, CHAT.speakers)


def test_typos_spare_the_system_prompt():
    probes = probe_table(examples(CHAT), ProbeSettings(None, (1.0,), 0), str)
    system, asked, *_ = probes["context"][0].as_py()
    assert system == SYSTEM and asked != TURNS[0]


def test_reasoning_in_think_tags_is_not_learnt(tmp_path):
    said = messages()
    said[2]["content"] = f"<think>\nWho indeed?\n</think>\n\n{TURNS[1]}"
    assert read(tmp_path, lines({"id": 1, "messages": said})) == [CHAT]


@pytest.mark.parametrize(
    ("at", "change", "warning"),
    [
        (2, {"weight": 0}, "replies of weight 0"),
        (3, {"content": [{"type": "image_url", "image_url": {}}]}, "joined replies"),
    ],
)
def test_a_reply_that_may_be_a_wrong_target_gets_a_warning(tmp_path, caplog, at, change, warning):
    said = messages()
    read(tmp_path, lines({"messages": said}))
    assert warning not in caplog.text
    said[at] |= change
    read(tmp_path, lines({"messages": said}))
    assert warning in caplog.text
