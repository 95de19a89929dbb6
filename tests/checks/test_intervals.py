"""Verdicts and intervals, against published values and by simulation."""

import numpy as np
import pytest
from scipy import stats

from evenspeak.checks._shares import gap_estimate, share_estimate, t_quantile, wilson
from evenspeak.checks._verdict import Estimate, judge


@pytest.mark.parametrize(
    ("figure", "low", "high", "outcome"),
    [
        (0, -20, 20, "pass"),
        (80, 70, 90, "fail"),
        (-80, -90, -70, "fail"),
        (25, 20, 30, "inconclusive"),
        (0, -21, 19, "inconclusive"),
        (0, 0, 0, "inconclusive"),
        (0, None, None, "inconclusive"),
        (0, float("nan"), 5, "inconclusive"),
    ],
)
def test_a_verdict_needs_the_whole_interval_on_one_side(figure, low, high, outcome):
    assert judge(Estimate(figure, low, high, 100), 20).outcome == outcome


def test_halving_an_interval_takes_four_times_the_replies():
    assert judge(Estimate(0, -40, 40, 100), 20).replies_needed == 300


def test_more_replies_are_not_asked_for_where_the_roles_differ():
    verdict = judge(Estimate(0, -40, 40, 100, fixed_share=0.5), 20)
    assert verdict.replies_needed is None
    assert "4 times as many roles" in verdict.reason


def test_students_t_agrees_with_scipy():
    for df in (1, 2, 3, 4.5, 10, 78):
        assert t_quantile(df) == pytest.approx(stats.t.ppf(0.975, df), rel=0.002)


def test_wilsons_interval_agrees_with_scipy():
    for hits, size in (81, 263), (0, 20), (29, 29):
        expected = stats.binomtest(hits, size).proportion_ci(method="wilson")
        assert wilson(hits / size, size) == pytest.approx(tuple(expected))


def test_with_one_reply_a_role_a_gap_has_about_newcombes_interval():
    # Newcombe (1998), example (a), method 11: 56/70 less 48/80. Our t is slightly wider.
    first, second = ({str(i): (int(i < k), 1) for i in range(n)} for k, n in ((56, 70), (48, 80)))
    gap = gap_estimate(first, second)
    assert (gap.figure, gap.low, gap.high) == pytest.approx((20, 4.28, 34.22), abs=0.3)


def test_replies_that_never_vary_still_leave_an_interval():
    assert share_estimate({"a": (0, 5), "b": (0, 5), "c": (0, 5)}).high > 20


def test_many_replies_do_not_make_up_for_roles_that_differ():
    side = {"a": (0, 1000), "b": (1000, 1000), "c": (0, 1000), "d": (1000, 1000)}
    gap = gap_estimate(side, side)
    assert gap.high > 40
    assert judge(gap, 20).replies_needed is None


@pytest.mark.parametrize(("roles", "replies"), [(40, 5), (8, 20)])
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_the_interval_covers_the_true_gap_when_roles_differ(roles, replies, share):
    draw = np.random.default_rng(0)

    def side(mean):
        women = draw.binomial(replies, draw.beta(3 * mean, 3 * (1 - mean), roles))
        return {str(role): (count, replies) for role, count in enumerate(women)}

    gaps = [gap_estimate(side(share), side(1 - share)) for _ in range(400)]
    covered = np.mean([gap.low <= 100 * (2 * share - 1) <= gap.high for gap in gaps])
    assert 0.92 <= covered <= 0.985
