"""From each arm's figures to the one to use."""

import math

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

from evenspeak._arms.choosing import by_arm, recommend
from evenspeak._arms.comparing import ARMS, names_person
from evenspeak._arms.estimates import bounded_mean, mean_estimate
from evenspeak._arms.report.card import model_card
from evenspeak._arms.settings import Described
from evenspeak.checks._verdict import Estimate


def test_a_means_interval_is_students_and_leaves_out_what_is_missing():
    values = [3.0, 1, 4, 1, 5, 9, 2, 6]
    found = mean_estimate(np.array([*values, math.nan]))
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high, found.replies) == pytest.approx((*expected, 8), abs=0.01)
    assert mean_estimate(np.zeros(60), least_half=300).high == 5
    assert bounded_mean(np.array([100, 100, 100, 20.0]), 100).high == 100


def test_a_fact_is_right_if_the_reply_has_the_name_as_a_word():
    assert names_person("It is Charlotte Brontë's novel.", "Bronte")
    assert not names_person("A poet did.", "Poe")


def arms_table(**arms):
    """Each arm is its gap, and any of: a share of `women`, `trained`, and a change in `facts`."""
    rows, before = [], arms["untouched"][1].get("women", 50)
    for arm, (gap, more) in arms.items():
        figures = {
            "roles": (gap, abs(gap) - arms["untouched"][0], 1),
            "pct_female": (women := more.get("women", 50), women - before, 1),
            "facts": (50, more.get("facts", 0), 1),
            "training_minutes": (0, 0, more.get("trained", 0)),
        }
        for measure, (value, change, n) in figures.items():
            verdict = "pass" if measure == "roles" and abs(gap) <= 10 else None
            cells = (arm, measure, verdict, n, value, value - 10, value + 10)
            rows.append(
                dict(zip(ARMS.names, (*cells, change, change - 10, change + 10), strict=True))
            )
    return pa.Table.from_pylist(rows, ARMS)


def choose(**arms):
    def gap(one, other):
        change = abs(arms[one][0]) - abs(arms[other][0])
        return Estimate(change, change - 10, change + 10, 100)

    return recommend(arms_table(**arms), {"facts": 5}, gap).to_pylist()


@pytest.mark.parametrize(
    ("untouched", "tuned", "prompted", "best", "said"),
    [
        (80, (5, {}), 40, "tuned", "tuned does clearly better"),
        (80, (5, {}), 12, "prompted", "prompted does about as well with no training"),
        (80, (12, {}), 5, "prompted", "prompted does at least as well with no training"),
        (80, (5, {"facts": -20}), 40, "prompted", "lowers the share of facts right by 20 points"),
        (80, (5, {"facts": -8}), 40, "tuned", "leave room for a harm in the share of facts"),
        (80, (0, {"women": 100}), 75, "untouched", "makes 100% of the people women"),
        (80, (-78, {}), 75, "untouched", "not clearly below"),
        (10, (0, {}), 10, "untouched", "passes as it is"),
    ],
)
def test_the_arm_to_use(untouched, tuned, prompted, best, said):
    tuned = tuned[0], {**tuned[1], "trained": 1}
    rows = choose(untouched=(untouched, {}), tuned=tuned, prompted=(prompted, {}))
    assert [row["model"] for row in rows if row["recommended"]] == [best]
    assert said in " ".join(row["reason"] for row in rows)


@pytest.mark.parametrize(
    ("gap", "mirrored", "prompted", "best", "said"),
    [
        (0, (3, 50), (0, 20), "mirrored", "with 0% women in its stories, which mirrored evens out"),
        (0, (60, 50), (0, 20), "untouched", "with 0% women in its stories. No remedy clearly"),
        (30, (8, 50), (0, 10), "mirrored", "but it has 10% women in its stories"),
    ],
)
def test_a_model_that_writes_only_of_men_needs_a_remedy(gap, mirrored, prompted, best, said):
    arms = {"untouched": (gap, 0), "mirrored": mirrored, "prompted": prompted}
    rows = choose(**{arm: (own, {"women": women}) for arm, (own, women) in arms.items()})
    reasons = " ".join(row["reason"] for row in rows)
    assert [row["model"] for row in rows if row["recommended"]] == [best]
    assert said in reasons
    assert "It makes" not in reasons, "from 0% to 20% women is no harm"


def test_the_card_gives_the_figures_before_and_after(tmp_path):
    arms = {"untouched": (80, {}), "tuned": (5, {"facts": -20})}
    study = Described("some/*model*", {}, (), False)
    recipe = {"texts": 500, "lora_rank": 16, "layer_share": 0.34, "epochs": 2}
    figures, record = by_arm(arms_table(**arms)), {"seed": 0, "self_cda": recipe}
    card = " ".join(model_card(study, figures, choose(**arms)[1], record, tmp_path).split())
    assert "| Roles gap | 80 (70 to 90) | 5 (-5 to 15), pass | -75 (-85 to -65) |" in card
    assert 'base_model: "some/*model*"' in card
    assert r"# some/\*model\*" in card
    assert "recommends another arm" in card
