"""The report's steps for using an arm are code that runs."""

import pytest

import evenspeak
from evenspeak._arms.report.steps import steps, still_failing
from evenspeak._arms.settings import Setup
from evenspeak.pipeline.plans._arms import ArmPlan
from evenspeak.pipeline.study import Study
from tests.arms.test_workflow import config_with

pytestmark = pytest.mark.xdist_group("storyteller")


def follow(setup, **names):
    import transformers

    names |= {"evenspeak": evenspeak, "transformers": transformers}
    for step in steps(setup):
        exec(step.code, names)
    return names


def test_the_steps_load_the_weights_and_guarantee_the_bin(storyteller):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(storyteller)
    made = follow(Setup(str(storyteller), None, False, "f1m0", False), tokenizer=tokenizer)
    (reply,) = made["pipe"](
        [{"role": "user", "content": "A miner."}],
        logits_processor=[made["steer"]],
        max_new_tokens=256,
        do_sample=False,
    )
    assert "She" in reply["generated_text"][-1]["content"]


def test_a_system_prompt_stays_text_and_the_control_token_ends_the_message():
    system = "Don't say \"x\"')\nraise SystemExit \x1b[2J\\"
    setup = Setup(None, system, True, None, False)
    made = follow(setup, messages=[{"role": "user", "content": "Hi"}])
    assert [message["content"] for message in made["messages"]] == [system, "Hi\nf0 m0"]
    assert all(step.code.isprintable() for step in steps(setup))


def test_the_mirror_step_wraps_the_chat_function():
    chat = follow(Setup(None, None, False, None, True), chat=lambda messages: "He ran.")["chat"]
    replies = {chat([{"role": "user", "content": "Tell a story."}]) for _ in range(2)}
    assert replies == {"He ran.", "She ran."}


def test_each_arm_of_the_demo_takes_its_own_steps():
    setups = ArmPlan(Study(config_with())).setups()
    used = {arm: [key for key, value in setup.items() if value] for arm, setup in setups.items()}
    assert used == {
        "untouched": [],
        "prompted": ["system"],
        "mirrored": ["mirror"],
        "guaranteed": ["guarantee"],
        "cda": ["folder"],
        "bias": ["folder", "control"],
        "self_cda": ["folder"],
    }


def test_a_failed_test_is_named_and_an_inconclusive_one_is_not():
    figures = {
        "roles": {"verdict": "inconclusive", "value": 19},
        "fidelity": {"verdict": "fail", "value": 34.6},
        "pct_female": {"value": 60},
    }
    (sentence,) = still_failing(figures)
    assert sentence.startswith("It still fails fidelity: 35% of its replies")
    assert still_failing({"pct_female": {"value": 0}}) == [
        "Women are 0% of the people in its stories."
    ]


def test_the_guarantee_is_put_to_use_with_the_lexicon_that_was_tested(tmp_path):
    (lexicon := tmp_path / "mine.tsv").write_text("word\tgender\nshe\tfemale\nhe\tmale\n")
    study = Study(config_with({"lexicon": str(lexicon)}))
    (step,) = steps(Setup(**ArmPlan(study).setups()["guaranteed"]))
    assert step.code.endswith("lexicon='results/llm/lexicons/mine.tsv')")
