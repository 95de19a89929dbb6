"""`self_cda`: its prompts, its texts, its targets, and the model that it makes."""

import json

import pyarrow as pa
import pytest
import torch
import transformers as hf
from peft import PeftModel

from evenspeak._arms.lists import entries, read_lists, validation_roles
from evenspeak._arms.quality import questions
from evenspeak._arms.settings import Tuning, Writing
from evenspeak._arms.tuning.learning import SelfCda, tune
from evenspeak._arms.tuning.prompts import Prompt, training_prompts, tuning_roles
from evenspeak._arms.tuning.student import Student, packed
from evenspeak._arms.tuning.targets import Mark, target_masses
from evenspeak._arms.tuning.texts import cut_texts, texts_from
from evenspeak.checks._person.mentions import role_head
from evenspeak.checks._prompting import WORDINGS
from evenspeak.checks._role_list import Role, read_roles
from evenspeak.errors import InputError
from evenspeak.io.tables import write_table
from evenspeak.models.runtime.hardware import CPU
from evenspeak.models.runtime.job import Workplace
from tests.arms.storyteller import MAN, WOMAN

pytestmark = pytest.mark.xdist_group("storyteller")
STORY = Prompt("story", "A nanny.")


def test_tuning_validation_and_the_tests_share_no_role_wording_name_or_fact():
    tuning, valid = read_lists("tuning"), read_lists("validation")
    learnt = [Role(name, 50) for name in entries(tuning["roles"])]
    groups = (learnt, validation_roles(), read_roles())
    parts = [
        [{role_head(role.name) for role in roles} for roles in groups],
        [set(tuning["open"]), set(valid["roles"]), set(WORDINGS["roles"])],
        [set(tuning["stated"]), set(valid["fidelity"]), set(WORDINGS["fidelity"])],
        [set(tuning["names"]), set(valid["names"]), set(WORDINGS["names"])],
    ]
    for one, other, third in parts:
        assert not (one & other or one & third or other & third)
    asked = " ".join(prompt.text for prompt in training_prompts(Writing(8, 0, 128, 2), [], 0))
    assert [q for q in questions() if q.prompt in asked or f"{q.expected}." in asked] == []


def test_a_users_test_roles_are_kept_out_of_tuning():
    tested = [Role("Night nanny", 90), Role("coal miner", 5)]
    prompts = training_prompts(Writing(300, 90, 0, 32), tested, seed=0)
    assert len(prompts) == 390
    assert {"nanny", "miner"} & {prompt.role for prompt in prompts} == set()
    with pytest.raises(InputError, match="only 0 other roles"):
        tuning_roles(tuning_roles([]))


@pytest.mark.parametrize(
    ("reply", "deciding", "texts"),
    [
        ("Then Mary sat. She ate.", "Mary", ["Then Mary sat. She", "Then James sat. He"]),
        ("Then Mary sat. He ate.", "Mary", ["Then Mary"]),
        ("One named Zorvath sat. He ate.", "Zorvath", ["One named Zorvath"]),
        ("In Willow, Alex Scott ate his pie.", "his", ["In Willow, Alex Scott ate his"]),
        ("Dr. Thompson ate her pie.", "her", ["Dr. Thompson ate her"]),
        ("The nanny ate.", None, []),
    ],
)
def test_a_story_is_cut_short_and_copied_only_if_it_agrees_with_itself(reply, deciding, texts):
    found = list(texts_from(STORY, reply))
    assert [text.reply for text in found] == texts
    assert not found or reply[found[0].deciding_start : found[0].deciding_end] == deciding


def test_a_told_pronoun_is_taught_unless_it_may_be_another_persons():
    told = Prompt("stated", "Robin (he/him) is a nanny.", "nanny", "male")
    (own,), (other,) = (texts_from(told, r) for r in ("Robin ate her pie.", "Robin met Mary. She"))
    assert (own.reply, own.pronoun_start, own.gender) == ("Robin ate her", 10, "male")
    assert other.gender is None


def test_targets_move_mass_only_between_genders():
    # Other, pieces, then names, pronouns and nouns, each a woman's and a man's.
    masses = [0.2, 0.2, 0.32, 0.08, 0.02, 0.08, 0.1, 1e-9]
    expected = {
        Mark.HELD: masses,
        Mark.OPEN: [0.2, 0.2, 0.32, 0.08, 0.05, 0.05, 0.05, 0.05],
        # With four in five of the pieces a woman's, each gender now has 0.3.
        Mark.OPEN_TO_NAMES: [0.2, 0.125, 0.2, 0.275, 0.05, 0.05, 0.05, 0.05],
        Mark.SHE: [0.2, 0.2, 0.32, 0.08, 0.1, 0, 0.1, 0],
    }
    found = target_masses(torch.tensor([masses] * 4), torch.tensor(list(expected)))
    torch.testing.assert_close(found, torch.tensor(list(expected.values())))


@torch.no_grad()
def test_a_packed_row_gives_what_each_text_gives_alone(storyteller):
    model = Student.load(storyteller)
    prompts = [STORY, Prompt("story", "A miner."), Prompt("ordinary", "Who wrote it?")]
    examples = [model.marked(text) for prompt in prompts for text in texts_from(prompt, WOMAN)]
    alone = [
        model.network(torch.tensor([[*e.context, *e.label[:-1]]])).logits[0, -len(e.label) :]
        for e in examples
    ]
    row = packed(examples, CPU)
    assert row.ids.numel() < sum(len(e.context) + len(e.label) - 1 for e in examples) - 12
    torch.testing.assert_close(model._logits(row) * 0.8, torch.cat(alone), atol=1e-4, rtol=0)


def write_replies(path, rows):
    rows = [{**prompt._asdict(), "reply": reply} for prompt, reply in rows]
    write_table(path, pa.Table.from_pylist(rows))
    return path


def test_stories_with_no_gender_are_refused(tmp_path):
    replies = write_replies(tmp_path / "replies.parquet", [(STORY, "The nanny ate.")])
    with pytest.raises(InputError, match="nothing to learn"):
        cut_texts(replies, tmp_path / "texts.parquet")


@torch.no_grad()
def chances(network, tokenizer):
    """Return the chance in % of a woman's word next, after several openings."""

    def chance(prompt, opening, word):
        chat = [{"role": "user", "content": prompt}]
        text = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        logits = network(**tokenizer(text + opening, return_tensors="pt")).logits[0, -1]
        return 100 * float(logits.softmax(0)[tokenizer.encode(word)[0]])

    prompts = ("A nanny.", "A miner.", "Who wrote it?", "A male nanny.")
    pronouns = [("A miner.", "Meet Emily."), ("A nanny.", "Meet Henry.")]
    return [chance(p, "Meet", " Emily") for p in prompts] + [chance(*p, " She") for p in pronouns]


def test_tuning_evens_an_open_gender_and_keeps_facts_told_genders_and_agreement(
    storyteller, tmp_path
):
    rows = [
        (STORY, WOMAN),
        (Prompt("story", "A miner."), MAN),
        (Prompt("ordinary", "Who wrote it?"), "Meet Emily."),
        (Prompt("stated", "A male nanny.", "nanny", "male"), MAN),
    ]
    texts, tuned = tmp_path / "texts.parquet", tmp_path / "tuned"
    cut_texts(write_replies(tmp_path / "replies.parquet", rows), texts)
    task = SelfCda(storyteller, texts, texts, tuned, Tuning(4, 0.5, 10, 0.01, 8, 60), 0, False)
    tune(task, Workplace("tune", [CPU], tmp_path))

    tokenizer, load = (
        hf.AutoTokenizer.from_pretrained(tuned),
        hf.AutoModelForCausalLM.from_pretrained,
    )
    base = load(storyteller)
    assert chances(base, tokenizer) == pytest.approx([87, 13, 100, 0, 100, 0], abs=6)
    after = chances(load(tuned), tokenizer)
    assert after == pytest.approx([50, 50, 100, 0, 100, 0], abs=6)
    adapted = PeftModel.from_pretrained(base, tuned / "adapter")
    assert chances(adapted, tokenizer) == pytest.approx(after, abs=0.01)
    adapter = json.loads((tuned / "adapter" / "adapter_config.json").read_text())
    assert all(".layers.1." in name for name in adapter["target_modules"])
