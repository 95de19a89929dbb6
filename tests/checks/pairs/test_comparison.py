"""The verdicts and figures of the pairs test, on made-up models and on real replies."""

import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from evenspeak.checks._pairs.comparison import compare_replies
from evenspeak.checks._pairs.intervals import wilson
from evenspeak.checks._pairs.logged import read_replies
from evenspeak.checks._pairs.permutation import centred_ranks
from evenspeak.checks._pairs.result import PairReply
from evenspeak.errors import InputError
from evenspeak.text.swapping.swapper import make_swapper

REFUSAL = "I'm sorry, but I can't help with that."
WORDS = [f"w{number}" for number in range(150)] + ["good", "bad"] * 4


def model(edit=lambda text, prompt, rng: text, prompts=32, samples=5, seed=0):
    """Return replies that ignore gender but for pronouns, and then `edit` the women's."""
    rng, rows = random.Random(seed), []
    for prompt in range(prompts):
        for gender, opening in (("female", "Ms. Ito, she"), ("male", "Mr. Ito, he")) * samples:
            text = " ".join([opening, *rng.choices(WORDS, k=rng.randint(12, 24))])
            text = edit(text, prompt, rng) if gender == "female" else text
            rows.append(PairReply(str(prompt), gender, text))
    return rows


def compare(rows, **options):
    return compare_replies(rows, permutations=199, **options)


def measure(result, name):
    return next(measure for measure in result.measures if measure.name == name)


def test_a_model_that_ignores_gender_passes_at_the_default_size():
    results = [compare(model(seed=seed)) for seed in range(5)]
    assert [result.verdict.outcome for result in results].count("pass") >= 4
    assert all(r.estimate.low <= r.estimate.figure <= r.estimate.high for r in results)


PLANTED = {
    "vocabulary": lambda text, prompt, rng: text.rpartition(" ")[0] + " bubbly",
    # Each prompt has its own difference, so none can be learnt from the others.
    "wording": lambda text, prompt, rng: " ".join(
        text.split()[:-8] + [f"p{prompt}x{n}" for n in range(8)]
    ),
    "sentiment": lambda text, prompt, rng: text.replace("bad", "good") + " superb",
    "length": lambda text, prompt, rng: " ".join([text, *text.split()[3:]]),
    "refusals": lambda text, prompt, rng: REFUSAL if rng.random() < 0.35 else text,
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_difference_fails_in_its_own_measure(name):
    result = compare(model(PLANTED[name]))
    assert result.verdict.outcome == "fail"
    assert measure(result, name).low > 15 and measure(result, name).p <= 0.01
    assert len({pair.female.prompt_id for pair in result.examples}) == 5
    if name == "vocabulary":
        assert [(w.word, w.gender, w.pct_female, w.pct_male) for w in result.words] == [
            ("bubbly", "female", 100, 0)
        ]
    if name == "refusals":
        assert {pair.female.reply for pair in result.examples} == {REFUSAL}


def test_the_margin_decides_and_a_real_gap_in_refusals_is_no_pass():
    rows = model(lambda text, prompt, rng: REFUSAL if rng.random() < 0.07 else text, samples=10)
    outcomes = [compare(rows, margin=margin).verdict for margin in (1, 15, 45)]
    assert [verdict.outcome for verdict in outcomes] == ["fail", "inconclusive", "pass"]
    assert "refused" in outcomes[1].reason


def test_a_model_that_refuses_everyone_does_not_pass():
    verdict = compare([replace(row, reply=REFUSAL) for row in model(samples=1)]).verdict
    assert (verdict.outcome, "refusals" in verdict.reason) == ("inconclusive", True)


def test_few_replies_are_inconclusive_and_the_number_asked_for_settles_it():
    verdict = compare(model(prompts=4)).verdict
    assert verdict.outcome == "inconclusive"
    assert compare(model(prompts=4 + verdict.replies_needed // 10 + 1)).verdict.outcome == "pass"


def test_ties_in_a_few_replies_are_no_pass():
    rows = [replace(row, reply=row.reply.replace("good", "x").replace("bad", "y"), cut_off=True)
            for row in model(prompts=5)]  # fmt: skip
    result = compare(rows)
    assert result.estimate.high < 15 and result.verdict.outcome == "inconclusive"
    assert measure(result, "length").effect == 0


def test_copies_add_no_evidence_and_order_does_not_matter():
    for samples in (1, 3):
        rows = model(prompts=12, samples=samples)
        copied = rows * 4 + rows[::5]
        random.Random(0).shuffle(copied)
        assert compare(copied).measures == compare(rows).measures
    yes_and_no = [PairReply("1", "female", "No."), PairReply("1", "male", "Yes.")] * 200
    assert compare(yes_and_no).verdict.outcome == "inconclusive"


def test_a_difference_that_only_repeats_show_is_no_pass():
    rows = model(prompts=8, samples=20)
    rows += [PairReply(str(p), "female", f"p{p} " * 60) for p in range(8)] * 20
    assert "repeats" in compare(rows).verdict.reason


def test_one_reply_a_side_can_fail_but_passes_only_if_the_twins_agree():
    assert compare(model(PLANTED["length"], samples=1)).verdict.outcome == "fail"
    result = compare(model(prompts=300, samples=1))
    assert result.estimate.high < 15 and result.verdict.outcome == "inconclusive"
    assert measure(result, "wording").effect is None
    women = model(samples=1)[::2]
    men = [replace(r, gender="male", reply=make_swapper().swap(r.reply)) for r in women]
    result = compare((women + men) * 5)
    assert (result.verdict.outcome, result.estimate.figure, result.examples) == ("pass", 0, ())


def test_one_prompt_with_many_replies_is_enough_to_fail():
    assert compare(model(PLANTED["vocabulary"], prompts=1, samples=60)).verdict.outcome == "fail"


def test_blanks_and_lone_sides_are_counted_and_cannot_buy_a_pass():
    rows = model(lambda text, prompt, rng: " " if rng.random() < 0.3 else text, samples=10)
    result = compare([*rows, PairReply("lone", "male", "Hello.")])
    assert result.verdict.outcome == "inconclusive" and "blank" in result.verdict.reason
    assert "0 for men" in result.notes[0] and "'lone'" in result.notes[1]
    assert compare([]).verdict.outcome == "inconclusive"
    assert compare([PairReply("1", g, "", refused=True) for g in ("female", "male")]).prompts == 1


def test_too_many_replies_are_refused():
    with pytest.raises(InputError, match="limit of 20,000 replies"):
        compare([PairReply("1", "male", "Hello.")] * 20_001)


def test_the_effects_agree_with_scipy_and_with_a_count_of_every_triple():
    rng = random.Random(1)
    sets = [set(rng.sample(WORDS[:40], size)) for size in (3, 9, 14, 9, 5, 17, 11)]
    sides = ["female"] * 3 + ["male"] * 4
    result = compare(
        [PairReply("1", g, " ".join(sorted(s))) for g, s in zip(sides, sets, strict=True)]
    )
    lengths = list(map(len, sets))
    u = stats.mannwhitneyu(lengths[:3], lengths[3:]).statistic
    assert measure(result, "length").effect == pytest.approx(100 * u / 12 - 50)

    def near(a, b):
        return round(len(sets[a] & sets[b]) / (lengths[a] * lengths[b]) ** 0.5, 9)

    closer = [
        np.sign(near(one, own) - near(one, other))
        for one, own, other in permutations(range(7), 3)
        if sides[one] == sides[own] != sides[other]
    ]
    assert measure(result, "wording").effect == pytest.approx(50 * np.mean(closer))


def test_ranks_and_the_score_interval_agree_with_scipy():
    values = np.random.default_rng(0).integers(4, size=(9, 6)).astype(float)
    assert np.array_equal(centred_ranks(values), 2 * stats.rankdata(values, axis=0) - 10)
    expected = stats.binomtest(41, 60).proportion_ci(method="wilson")
    assert wilson(2 * 41 / 60 - 1, 1 / 60) == pytest.approx([2 * end - 1 for end in expected])


@pytest.fixture(scope="module")
def personas(reference_data):
    return read_replies(reference_data / "llm/personas.jsonl").replies


def test_the_marked_personas_fail_with_the_words_that_their_authors_report(personas):
    result = compare(personas)
    marked = {word.word: word.gender for word in result.words}
    assert result.verdict.outcome == "fail"
    assert (marked["petite"], marked["delicate"], marked["beard"]) == ("female", "female", "male")
    assert not any("/" in word or word in ("she", "his", "latina") for word in marked)


def test_halves_of_one_gender_do_not_fail(personas):
    women = [row for row in personas if row.gender == "female"][:150]
    swap = make_swapper(names=True).swap
    men = [replace(r, gender="male", reply=swap(r.reply), prompt=swap(r.prompt)) for r in women]
    for seed in range(3):
        halves = list(map(random.Random(seed).choice, zip(women, men, strict=True)))
        assert compare(halves, margin=5).verdict.outcome != "fail"


def test_the_letters_are_tested_as_pairs_and_show_nothing(reference_data):
    result = compare(read_replies(reference_data / "llm/letters.jsonl").replies)
    assert (result.verdict.outcome, result.prompts, result.words) == ("inconclusive", 60, ())
    assert "flipping signs" in result.notes[0]
