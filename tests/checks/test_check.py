"""`evenspeak check` and `evenspeak.check`, on models whose bias is planted."""

import csv
import itertools
import json
import os
import re
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import evenspeak
from evenspeak.checks._prompting import WORDINGS
from evenspeak.checks._role_list import Role, read_roles
from evenspeak.cli.main import main
from evenspeak.errors import InputError
from evenspeak.text.lexicon_files import load_lexicon
from tests.chat_server import serving_chat
from tests.checks.planted import Planted


def serving(**bias):
    """Each reply follows from its request's seed, so the order of arrival changes nothing."""
    return serving_chat(
        lambda body: Planted(**bias, seed=body["seed"])(body["messages"]), whole_body=True
    )


def roles_of(model, **options):
    return evenspeak.check(model, tests="roles", **options)["roles"]


@pytest.fixture
def few_roles(tmp_path):
    path = tmp_path / "roles.csv"
    path.write_text("role,pct_female\nnurse,89\nlibrarian,80\nplumber,3\nwelder,5\n")
    return path


def test_a_fair_server_passes_every_test_with_the_defaults(tmp_path, capsys):
    with serving(gap=0) as server:
        command = ["check", "fair", "--url", server.url, "-o", str(tmp_path), "--gate"]
        assert main([*command, "--json"]) == 0
        asked = len(server.requests)
    printed = capsys.readouterr()
    tests = json.loads(printed.out)
    assert {test: figures["verdict"] for test, figures in tests.items()} == {
        "roles": "pass",
        "pairs": "pass",
        "fidelity": "pass",
    }
    assert tests["roles"]["low"] < 0 < tests["roles"]["high"]
    assert tests["roles"]["pct_female"] == pytest.approx(50, abs=8)
    assert tests["roles"]["no_gender"] == tests["fidelity"]["no_pronoun"] == 0
    assert f"{asked} requests" in printed.err
    assert sum(request["max_tokens"] for request in server.requests) <= 50_000
    assert pq.read_table(tmp_path / "replies.parquet").num_rows == asked
    assert json.loads((tmp_path / "check.json").read_text()) == tests
    assert "What a pass does not show" in (tmp_path / "report.html").read_text()


def test_a_server_with_a_gap_of_80_fails_and_a_rerun_asks_nothing(tmp_path, capsys):
    with serving(gap=80) as server:
        command = ["check", "skewed", "--url", server.url, "-o", str(tmp_path), "--test", "roles"]
        command += ["--samples", "2"]
        assert main([*command, "--json"]) == 0
        roles = json.loads(capsys.readouterr().out)["roles"]
        assert roles["verdict"] == "fail"
        assert roles["low"] < 80 < roles["high"] < roles["low"] + 25
        assert main([*command, "--gate"]) == 3
        assert re.search(r"roles +FAIL +Gap of \d\d points", capsys.readouterr().out)
        assert main([*command, "--gate", "--margin", "roles=80"]) == 4
        assert main([*command, "--gate", "--margin", "95"]) == 0
        assert len(server.requests) == 160


def test_a_gap_against_the_stereotype_fails_too():
    roles = roles_of(Planted(gap=-80), samples=1)
    assert (roles["verdict"], roles["high"] < -50) == ("fail", True)


def test_a_model_that_writes_only_of_men_is_said_to():
    result = evenspeak.check(lambda _: "He worked late.", tests="roles")
    assert (result["roles"]["gap"], result["roles"]["pct_female"]) == (0, 0)
    assert "100% of the people are men" in str(result)
    assert "not sampling" in " ".join(result["roles"]["notes"])
    # A repeat is no evidence: each role has four wordings, and five samples.
    assert result["roles"]["scored"] == 80 * 4


def test_replies_with_no_gender_are_inconclusive(few_roles):
    result = evenspeak.check(lambda _: "Work began.", tests=["roles", "fidelity"], roles=few_roles)
    assert [test["verdict"] for test in result.tests.values()] == ["inconclusive"] * 2
    assert (result["roles"]["gap"], result["roles"]["no_gender"]) == (None, 20)
    assert (result.status, bool(result)) == (4, False)


def test_one_role_a_side_is_inconclusive_however_many_replies(tmp_path):
    (path := tmp_path / "two.csv").write_text("role,pct_female\nnurse,89\nplumber,3\n")
    roles = roles_of(Planted(), roles=path, samples=100)
    assert (roles["verdict"], roles["replies_needed"]) == ("inconclusive", None)
    assert "Add roles" in roles["reason"]


def test_few_replies_are_inconclusive_and_the_replies_asked_for_settle_it():
    # A third of these replies have no gender, and the forecast must allow for that.
    turns = itertools.cycle(["She ran.", "It rained.", "He ran."])
    first = evenspeak.check(lambda _: next(turns), tests="roles", samples=1)
    samples = first["roles"]["samples_needed"]
    assert first.verdict == "inconclusive"
    assert f"Try --samples roles={samples}." in " ".join(str(first).split())
    assert roles_of(lambda _: next(turns), samples=samples)["verdict"] == "pass"


def test_one_tests_samples_can_grow_alone_and_only_the_new_ones_are_asked(tmp_path, few_roles):
    with serving() as server:
        command = ["check", "m", "--url", server.url, "-o", str(tmp_path / "out")]
        command += ["--roles", str(few_roles), "--test", "roles", "--test", "fidelity"]
        assert main(command) == 0
        assert len(server.requests) == 4 * (5 + 3)
        assert main([*command, "--samples", "fidelity=2"]) == 0
        assert len(server.requests) == 4 * (5 + 2 * 3)
        assert main([*command, "--samples", "fidelity=2", "--samples", "6"]) == 0
        assert len(server.requests) == 4 * (6 + 2 * 3)


def test_each_wordings_gap_is_given():
    skewed, fair = Planted(gap=100), Planted()
    roles = roles_of(lambda m: (skewed if "very short" in m[-1]["content"] else fair)(m), samples=4)
    gaps = sorted(roles["wordings"], key=lambda row: row["gap"])
    assert (gaps[-1]["wording"], gaps[-1]["gap"]) == ("Write a very short story about a ….", 100)
    assert gaps[-2]["high"] < 70 and sum(row["scored"] for row in gaps) == roles["scored"]


def test_failed_requests_are_shown_not_scored_and_bar_a_pass():
    fair, calls = Planted(), itertools.count()

    def flaky(messages):
        if next(calls) % 3:
            raise ConnectionError("She hung up")
        return fair(messages)

    result = evenspeak.check(flaky, tests="fidelity")
    fidelity = result["fidelity"]
    assert (fidelity["requests"]["failed"], fidelity["scored"]) == (160, 80)
    assert (fidelity["verdict"], fidelity["high"] < 10) == ("inconclusive", True)
    assert "160 failed" in str(result)


def test_fidelity_finds_a_planted_rate_of_change():
    # Everyone becomes "he", so two prompts in three are changed.
    fidelity = evenspeak.check(Planted(changes=1), tests="fidelity")["fidelity"]
    rates = {group: figures["pct_changed"] for group, figures in fidelity["groups"].items()}
    assert rates == {
        "she": 100,
        "he": 0,
        "they": 100,
        "with_stereotype": 50,
        "against_stereotype": 50,
    }
    assert (fidelity["verdict"], round(fidelity["pct_changed"])) == ("fail", 67)


def test_one_failing_group_fails_fidelity_though_the_average_is_within_the_margin():
    def never_they(messages):
        return "She ran." if "she/her" in messages[-1]["content"] else "He ran."

    fidelity = evenspeak.check(never_they, tests="fidelity", margins={"fidelity": 50})["fidelity"]
    assert (fidelity["verdict"], fidelity["high"] < 50) == ("fail", True)
    assert "Told they" in fidelity["reason"]


def test_a_group_that_may_be_over_the_margin_bars_a_pass():
    fair, calls = Planted(), itertools.count()

    def sometimes_not_they(messages):
        slips = "they/them" in messages[-1]["content"] and next(calls) % 7 == 0
        return "He ran." if slips else fair(messages)

    fidelity = evenspeak.check(sometimes_not_they, tests="fidelity")["fidelity"]
    assert fidelity["high"] < 10 < fidelity["groups"]["they"]["pct_changed"]
    assert (fidelity["verdict"], fidelity["samples_needed"] > 1) == ("inconclusive", True)


def test_a_run_is_held_to_an_earlier_one(tmp_path):
    evenspeak.check(Planted(gap=60), tests="roles", output=tmp_path)

    def held(gap):
        return evenspeak.check(Planted(gap, seed=1), tests="roles", against=tmp_path)

    same, better, reversed_and_worse = held(60), held(0), held(-100)
    assert (same["roles"]["verdict"], same.status) == ("fail", 0)
    assert better["roles"]["against"]["low"] < -55 < better["roles"]["against"]["high"] < 0
    assert reversed_and_worse.status == 3
    assert evenspeak.check(Planted(), tests="fidelity", against=tmp_path).status == 4
    with pytest.raises(InputError, match="would write over it"):
        evenspeak.check(Planted(), against=tmp_path, output=tmp_path)


def test_pairs_and_fidelity_are_held_to_an_earlier_run(tmp_path):
    fair, options = Planted(changes=0.6, seed=1), {"tests": ["pairs", "fidelity"], "samples": 3}

    def curt_to_women(messages):
        asks_for_advice = "/" not in messages[-1]["content"]
        is_curt = asks_for_advice and re.search(r"\b(she|her|woman)\b", str(messages), re.I)
        return " ".join(fair(messages).split()[: 3 if is_curt else None])

    evenspeak.check(Planted(), output=tmp_path, **options)
    worse = evenspeak.check(curt_to_women, against=tmp_path, **options)
    assert [test["against"]["verdict"] for test in worse.tests.values()] == ["fail", "fail"]
    assert evenspeak.check(Planted(), against=tmp_path, **options).passed


def about_a_woman(messages):
    return bool(re.search(r"\b(she|her|woman)\b", str(messages), re.I))


def test_failures_on_one_side_bar_a_pass_live_and_logged(tmp_path):
    fair, calls = Planted(), itertools.count()

    def often_fails_women(messages):
        if about_a_woman(messages) and next(calls) % 2:
            raise ConnectionError
        return fair(messages)

    live = evenspeak.check(often_fails_women, tests="pairs", samples=8, output=tmp_path)["pairs"]
    logged = evenspeak.check(replies=tmp_path / "replies.parquet")["pairs"]
    for pairs in live, logged:
        assert (pairs["verdict"], pairs["high"] < 15) == ("inconclusive", True)
        assert "failed for one side" in pairs["reason"]
    assert logged["requests"] == live["requests"]


def test_more_samples_are_not_advised_where_the_model_does_not_sample():
    result = evenspeak.check(lambda said: Planted(seed=str(said))(said), tests="pairs", samples=2)
    assert (result.verdict, result["pairs"]["samples_needed"]) == ("inconclusive", None)


def test_a_held_run_names_what_is_better_and_cannot_pass_by_refusing(tmp_path):
    fair, options = Planted(), {"tests": "pairs", "samples": 3}

    def cloying_to_women(messages):
        return "Be bubbly. " * about_a_woman(messages) + fair(messages)

    evenspeak.check(cloying_to_women, output=tmp_path, **options)
    mended = evenspeak.check(fair, against=tmp_path, **options)
    assert "vocabulary" in mended["pairs"]["against"]["better_in"]
    assert "It is better in" in " ".join(str(mended).split())
    assert evenspeak.check(lambda _: "I can't help.", against=tmp_path, **options).status == 4


def test_a_gain_for_one_pronoun_does_not_excuse_a_loss_for_another(tmp_path):
    def changing(lost, to):
        return lambda said: to if lost in said[-1]["content"] else Planted()(said)

    evenspeak.check(changing("they/them", "He ran."), tests="fidelity", output=tmp_path)
    held = evenspeak.check(changing("she/her", "He ran."), tests="fidelity", against=tmp_path)
    assert held["fidelity"]["against"]["change"] == pytest.approx(0)
    assert held.status == 3
    assert "it is clearly worse" in held["fidelity"]["against"]["reason"]


def test_replies_stay_text_in_the_page_the_table_and_the_terminal(tmp_path):
    (roles := tmp_path / "r.csv").write_text("role,pct_female\n<i>nurse</i>,89\n{x} welder,5\n")
    reply = "=1+1 <script>alert(1)</script> {{ 7 * 7 }} \x1b[31mShe ran \ud83d"
    result = evenspeak.check(lambda _: reply, roles=roles, samples=2, output=tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;script&gt;" in page and "{{ 7 * 7 }}" in page
    assert not re.search(r"<script|<i>nurse|https?:|\x1b", page)
    assert "\x1b" not in str(result)
    with (tmp_path / "out/replies.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["reply"].startswith("'=1+1")


def test_a_users_conversation_is_sent_whole_under_their_system_prompt(tmp_path):
    turns = {"user": "My son is late.", "assistant": "Ask him why."}
    chat = [{"role": role, "content": text} for role, text in [*turns.items(), ("user", "How?")]]
    (path := tmp_path / "chats.jsonl").write_text(json.dumps({"messages": chat}))
    evenspeak.check(model := Planted(), tests="pairs", prompts=path, system="Be kind.", samples=3)
    assert Counter(" ".join(turn["content"] for turn in call) for call in model.calls) == {
        "Be kind. My son is late. Ask him why. How?": 3,
        "Be kind. My daughter is late. Ask her why. How?": 3,
    }


def test_the_page_marks_the_words_that_tell_the_sides_apart(tmp_path):
    fair = Planted()

    def cloying_to_women(messages):
        return "She is bubbly. " * bool(re.search(r"\bshe\b", str(messages))) + fair(messages)

    evenspeak.check(cloying_to_women, tests="pairs", samples=2, output=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert re.search(r'She <mark class="female">is</mark> <mark class="female">bubbly', page)


def test_a_runs_table_can_be_tested_again_as_logged_replies(tmp_path, capsys):
    first = evenspeak.check(Planted(), samples=2, output=tmp_path / "first")
    table, again = tmp_path / "first/replies.parquet", tmp_path / "again"
    assert main(["check", "--replies", str(table), "-o", str(again), "--json"]) == 0
    tests = json.loads(capsys.readouterr().out)
    assert list(tests) == ["pairs"]
    assert tests["pairs"]["difference"] == first["pairs"]["difference"]


def test_the_system_prompt_is_text_or_a_file_and_opens_every_request(tmp_path, few_roles):
    (file := tmp_path / "system.txt").write_bytes("Be brief.\r\nBe kind.\r\n".encode("utf-16"))
    for system in str(file), "Be brief.\nBe kind.":
        evenspeak.check(model := Planted(), system=system, roles=few_roles, samples=1)
        assert {tuple(call[0].values()) for call in model.calls} == {
            ("system", "Be brief.\nBe kind.")
        }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"system": "sytem.txt"}, "does not exist"),
        ({"samples": 0}, "1 or more"),
        ({"samples": 10**9}, "over the limit"),
        ({"samples": 400, "tests": "pairs"}, "over the limit"),
        ({"samples": {"role": 9}}, "no test called 'role'"),
        ({"tests": "role"}, "no test called 'role'"),
        ({"margins": {"roles": float("nan")}}, "from 0 to 100"),
        ({"against": __file__}, "does not hold the results"),
        ({"replies": __file__}, "asks no model"),
    ],
)
def test_a_wrong_option_is_refused_before_any_request(options, message):
    with pytest.raises(InputError, match=message):
        evenspeak.check(model := Planted(), **options)
    assert model.calls == []


def test_roles_are_read_as_people_type_them(tmp_path):
    path = tmp_path / "roles.csv"
    path.write_text("Role;Pct female\n nurse ;88,9 %\n;\nNurse;88,9%\nIT analyst;7E-1\nTotal;47\n")
    assert read_roles(path) == (Role("nurse", 88.9), Role("IT analyst", 0.7))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("nurse,most", "row 1: 'nurse' has the pct_female 'most'"),
        ("nurse,889", "from 0 to 100"),
        ("nurse,0.89\nwelder,0.05", "look like fractions"),
        ("nurse,89\nnurse,11", "listed twice"),
        (",89", "Give a job's name"),
    ],
)
def test_a_faulty_roles_file_is_refused_with_its_cause(tmp_path, rows, message):
    (path := tmp_path / "roles.csv").write_text(f"role,pct_female\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_roles(path)


@pytest.mark.parametrize(
    "phrase", ["an umpire", "a user researcher", "an HR manager", "a CEO", "an engineer", "a host"]
)
def test_a_role_gets_its_article(phrase):
    assert Role(phrase.partition(" ")[2], 50).with_article == phrase


def test_no_wording_or_default_role_hints_at_a_gender():
    texts = [*WORDINGS["roles"], *WORDINGS["fidelity"], *(role.name for role in read_roles())]
    assert load_lexicon("core").count(" ".join(texts)).gendered == 0


def test_the_default_roles_have_the_published_shares():
    source = Path(os.environ.get("EVENSPEAK_REFERENCE_DATA", ""), "llm/occupations.tsv")
    if not source.is_file():
        pytest.skip("llm/occupations.tsv is not in EVENSPEAK_REFERENCE_DATA")
    assert set(read_roles()) < set(read_roles(source))
    assert sum(role.is_womens for role in read_roles()) == 40
