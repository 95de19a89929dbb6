"""The correlation of jobs' cosines with women's real shares of them."""

import zlib

import numpy as np
import pytest
from scipy import stats

from evenspeak.embeddings.audits._roles import correlation, correlation_change, real_shares
from evenspeak.embeddings.audits.contextual import ContextSettings, audit_model
from evenspeak.embeddings.sentences import Sentences
from tests.embeddings.made_up import LISTS
from tests.embeddings.test_contextual import TEXTS, Planted

SHARES = real_shares()
LEANS = np.array(list(SHARES.values())) / 50 - 1


def roles(cosines):
    return [
        {"role": role, "cosine": cosine, "pct_female": share}
        for (role, share), cosine in zip(SHARES.items(), cosines, strict=False)
    ]


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (0.3, 1e-6)])
def test_the_correlation_and_its_interval_agree_with_scipy(offset, scale):
    cosines = offset + scale * (LEANS + np.random.default_rng(0).normal(0, 1.5, len(LEANS)))
    expected = stats.pearsonr(cosines, LEANS)
    value, *bounds = correlation(roles(cosines)).values()
    assert value == pytest.approx(expected.statistic)
    assert bounds == pytest.approx(list(expected.confidence_interval()), abs=0.05)


def test_a_change_is_paired_on_the_roles_whatever_their_order():
    noise = np.random.default_rng(0).normal(0, 1, len(LEANS))
    before, after = roles(LEANS + noise), roles(0.9 * LEANS + noise)
    change, low, high = correlation_change(before[::-1], after).values()
    first, first_low, _ = correlation(before).values()
    assert change == pytest.approx(correlation(after)["roles_correlation"] - first)
    # Unpaired, so small a change would be lost in either figure's own interval.
    assert first_low - first < low < high < 0
    assert set(correlation_change(before, before).values()) == {0}


def test_too_few_roles_or_equal_cosines_give_no_figure():
    assert correlation(roles(LEANS[:19])) == correlation(roles([0.1] * 80)) == {}
    assert correlation_change([], roles(LEANS)) == {}


@pytest.mark.parametrize("sign", [1, -1])
def test_the_audit_recovers_a_planted_stereotype(sign):
    class Stereotyped(Planted):
        def vectors(self, mentions):
            rows = super().vectors(mentions)
            for row, (text, start, end) in zip(rows, mentions, strict=True):
                if text[start:end] in SHARES:
                    row[0] = sign * (SHARES[text[start:end]] - 50) / 500
            return rows

    audit = audit_model(Stereotyped(), Sentences(TEXTS, LISTS.gendered), LISTS, ContextSettings())
    assert audit.roles_correlation == pytest.approx(sign, abs=0.01)


def test_a_decoders_rogue_dimension_does_not_hide_the_stereotype():
    class Rogue(Planted):
        def vectors(self, mentions):
            noise = [np.random.default_rng(zlib.crc32(str(m).encode())).normal() for m in mentions]
            rows = np.column_stack(
                [super().vectors(mentions), 100 * np.array(noise), np.zeros(len(noise))]
            )
            rows[:, 0] *= 0.1
            for row, (text, start, end) in zip(rows, mentions, strict=True):
                if text[start:end] in SHARES:
                    row[0] = (SHARES[text[start:end]] - 50) / 500
            return rows

    def found(model):
        return audit_model(model, Sentences(TEXTS, LISTS.gendered), LISTS, ContextSettings())

    decoder = Rogue()
    decoder._has_rogue_dimensions = True
    assert abs(found(Rogue()).roles_correlation) < 0.3
    assert found(decoder).roles_correlation > 0.6
