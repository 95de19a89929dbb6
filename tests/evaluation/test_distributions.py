"""Our quantiles are SciPy's."""

import numpy as np
import pytest
from scipy import stats

from evenspeak.evaluation._distributions import beta_quantile, normal_below, student_critical

SIZES = np.array([0.01, 0.5, 1, 2.5, 7, 40, 1234.5, 1e5, 1e7])


@pytest.mark.parametrize("p", [1e-5, 0.025, 0.4, 0.975, 1 - 1e-5])
def test_beta_quantiles(p):
    a, b = np.meshgrid(SIZES, SIZES)
    assert beta_quantile(a, b, p) == pytest.approx(stats.beta.ppf(p, a, b), rel=1e-6)


@pytest.mark.parametrize("confidence", [0.5, 0.9, 0.95, 0.9999])
def test_critical_values_of_t(confidence):
    df = np.array([*SIZES[2:], np.inf])
    expected = stats.t.ppf((1 + confidence) / 2, df)
    assert student_critical(df, confidence) == pytest.approx(expected, rel=1e-6)


def test_the_normal_distribution():
    z = np.array([[-6, -1.96], [0, 3]])
    assert normal_below(z) == pytest.approx(stats.norm.cdf(z))


def test_an_impossible_distribution_has_no_quantile():
    assert np.isnan(beta_quantile([0, -1, np.nan, np.inf], 2, 0.025)).all()
