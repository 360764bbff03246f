"""Matched pairs and Rosenbaum bounds."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import binom, wilcoxon

from nextbest.uplift.sensitivity import match_pairs, rosenbaum_bounds


def p_value_bound(differences, gamma):
    """Each pair is a campaign of its own, so that it is matched as given."""
    n = len(differences)
    treated, outcome, pair = np.arange(2 * n) < n, np.r_[differences, np.zeros(n)], np.tile(np.arange(n), 2)
    return rosenbaum_bounds(treated, outcome, np.full(2 * n, 0.5), pair, (gamma,)).p_values[gamma]


def test_the_published_limit_for_the_welders_is_reproduced(public_data):
    pairs = pd.read_parquet(public_data / "rosenbaum_werfel.parquet")
    differences = (pairs.serpc_p - pairs.cerpc_p).to_numpy()
    assert p_value_bound(differences - 0.0935, 3) < 0.05 < p_value_bound(differences - 0.0936, 3)


@pytest.mark.parametrize(("pairs", "method"), [(25, "exact"), (400, "asymptotic")])
def test_without_hidden_bias_the_bound_is_wilcoxons_p_value(pairs, method):
    differences = np.random.default_rng(0).normal(0.15, 1, pairs)
    expected = wilcoxon(differences, alternative="greater", method=method, correction=True).pvalue
    assert p_value_bound(differences, 1) == pytest.approx(expected)


@pytest.mark.parametrize(("better", "worse", "tolerance"), [(30, 10, 1e-9), (700, 300, 0.05)])
def test_for_yes_or_no_the_bound_is_mcnemars(better, worse, tolerance):
    differences = np.repeat([1, -1, 0], [better, worse, 500])
    assert p_value_bound(differences, 2) == pytest.approx(binom.sf(better - 1, better + worse, 2 / 3), rel=tolerance)


def test_matching_is_as_close_as_taking_the_nearest_pair_each_time():
    rng = np.random.default_rng(1)
    probability, campaign = rng.beta(2, 3, 200), rng.choice(["spring", "autumn"], 200)
    treated, score = rng.random(200) < probability, logit(probability)
    gaps = np.where(np.outer(treated, ~treated) & (campaign[:, None] == campaign), abs(score[:, None] - score), np.inf)
    first, second = match_pairs(treated, probability, campaign)
    found, nearest = gaps[first, second], []
    assert found.max() <= 0.2 * score.std()
    assert len({*first, *second}) == 2 * len(first)
    while gaps.min() <= 0.2 * score.std():
        i, j = np.unravel_index(gaps.argmin(), gaps.shape)
        nearest.append(gaps[i, j])
        gaps[i] = gaps[:, j] = np.inf
    assert len(found) >= len(nearest)
    assert found.mean() < 1.05 * np.mean(nearest)


def test_tied_probabilities_match_the_whole_smaller_arm():
    first, second = match_pairs(np.arange(5000) < 2000, np.full(5000, 0.4))
    assert sorted(first) == list(range(2000))
    assert len(set(second)) == 2000


@pytest.mark.parametrize("direction", [1, -1])
def test_the_critical_gamma_is_near_the_odds_ratio_that_a_hidden_bias_would_have_to_explain(direction):
    rng = np.random.default_rng(2)
    keen = rng.normal(size=60_000)
    treated = rng.random(60_000) < expit(keen)
    outcome = rng.random(60_000) < expit(keen + direction * np.log(2) * treated)
    bounds = rosenbaum_bounds(treated, outcome, expit(keen))
    assert bounds.direction == direction
    assert 1.8 < bounds.critical_gamma < 2.05
    assert bounds.p_values[1.5] < 0.05 < bounds.p_values[3.0]


def test_arms_with_no_overlap_give_no_pairs():
    bounds = rosenbaum_bounds(np.arange(10) < 5, np.ones(10), np.repeat([0.9, 0.1], 5))
    assert (bounds.pairs, bounds.critical_gamma, bounds.p_values[1.0]) == (0, 1, 1)
