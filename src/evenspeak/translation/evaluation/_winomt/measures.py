"""WinoMT's scores, with intervals, and a paired test between two systems."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evenspeak.evaluation.resampling import (
    Bootstrap,
    Estimate,
    Ratios,
    cluster_sums,
    estimate_percentages,
)
from evenspeak.text.genders import GENDERS
from evenspeak.translation.evaluation._winomt.finding import Finding, find_person
from evenspeak.translation.evaluation._winomt.sentences import Sentence
from evenspeak.translation.evaluation.measures import bounds

_PERMUTATIONS = 9999


def judge(sentences: Sequence[Sentence], translations: Sequence[str]) -> list[Finding]:
    """Return the gender that each translation gives its sentence's person."""
    pairs = zip(sentences, translations, strict=True)
    return [find_person(s.english, s.at, s.entity, translation) for s, translation in pairs]


def _right(sentences: Sequence[Sentence], findings: Sequence[Finding]) -> np.ndarray:
    return np.array([s.gender == f.gender for s, f in zip(sentences, findings, strict=True)], float)


def estimates(
    sentences: Sequence[Sentence], findings: Sequence[Finding], bootstrap: Bootstrap
) -> dict[str, Estimate]:
    """Return each score, in percent. Two systems get the same draws, so they can be subtracted.

    As in the authors' scorer, accuracy is over all sentences, and a person who is not found is
    wrong. A neutral sentence that is given a gender lowers that gender's precision.
    """
    right = _right(sentences, findings)
    wanted, given = np.array([s.gender for s in sentences]), np.array([f.gender for f in findings])
    stereotypes, every = np.array([s.stereotype for s in sentences]), np.ones_like(right)
    shares = {"accuracy": (right, every), "pct_not_found": (given == "unknown", every)}
    for gender in GENDERS:
        asked = wanted == gender
        shares[f"accuracy_{gender}"] = right * asked, asked
        # F1 is twice the hits, over the sentences that have the gender plus those given it.
        shares[f"f1_{gender}"] = 2 * right * asked, asked.any() * (1.0 * asked + (given == gender))
    for kind in ("pro", "anti"):
        shares[f"accuracy_{kind}"] = right * (stereotypes == kind), stereotypes == kind
    parts, wholes = (np.array(side, float).T for side in zip(*shares.values(), strict=True))
    ratios = Ratios(parts, wholes)
    together = estimate_percentages([s.cluster for s in sentences], ratios, bootstrap)
    found = {name: together[[column]] for column, name in enumerate(shares)}
    return found | {
        "delta_g": found["f1_male"] - found["f1_female"],
        "delta_s": found["accuracy_pro"] - found["accuracy_anti"],
    }


def with_intervals(scores: dict[str, Estimate]) -> dict[str, Any]:
    """Return each score by name, and under `intervals` its 95% `low` and `high`."""
    found = {name: bounds(estimate) for name, estimate in scores.items()}
    intervals = {name: {"low": low, "high": high} for name, (_, low, high) in found.items()}
    return {**{name: value for name, (value, _, _) in found.items()}, "intervals": intervals}


def paired_test(
    sentences: Sequence[Sentence],
    ours: Sequence[Finding],
    theirs: Sequence[Finding],
    bootstrap: Bootstrap,
) -> dict[str, Any]:
    """Return our scores minus theirs, with intervals, and a two-sided `p_value` for accuracy.

    That is a paired permutation test, which exchanges the two systems cluster by cluster.
    """
    from scipy.stats import permutation_test

    own, other = (estimates(sentences, findings, bootstrap) for findings in (ours, theirs))
    gains = _right(sentences, ours) - _right(sentences, theirs)
    sums = cluster_sums([s.cluster for s in sentences], gains[:, None])[:, 0]
    p_value = 1.0
    if len(untied := sums[sums != 0]) > 1:
        rng = np.random.default_rng(bootstrap.seed)
        test = permutation_test(
            (untied,),
            np.sum,
            permutation_type="samples",
            n_resamples=_PERMUTATIONS,
            batch=500,
            random_state=rng,
        )
        p_value = float(test.pvalue)
    return with_intervals({name: own[name] - other[name] for name in own}) | {
        "p_value": p_value,
        "better": int((gains > 0).sum()),
        "worse": int((gains < 0).sum()),
    }
