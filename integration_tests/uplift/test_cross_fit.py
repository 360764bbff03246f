"""The nuisances of the doubly robust score."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from nextbest.uplift import cross_fit, nuisance


def doubly_robust(sample, probability, m0, m1):
    t, y = sample.treated, sample.outcome
    return m1 - m0 + t * (y - m1) / probability - (1 - t) * (y - m0) / (1 - probability)


def test_confounding_is_removed(sample_of):
    rng = np.random.default_rng(0)
    features = {name: rng.normal(size=8000) for name in ("keen", "loyal", "noise")}
    risk = features["keen"] + (features["loyal"] > 0) * (features["keen"] > 0)
    share = expit(0.8 * risk - 0.5)
    treated = rng.random(8000) < share
    outcome = 2 * risk + 0.5 * treated + rng.normal(size=8000)
    assert outcome[treated].mean() - outcome[~treated].mean() > 2.5
    sample = sample_of(features, treated, outcome, np.nan, randomised=False)
    probability, m0, m1 = cross_fit(sample)
    assert np.abs(probability - share).mean() < 0.03
    assert doubly_robust(sample, probability, m0, m1).mean() == pytest.approx(0.5, abs=0.07)


def test_known_probabilities_are_kept(campaign):
    sample, _ = campaign(600)
    known = np.arange(600) < 300
    probability, _, _ = cross_fit(replace(sample, probability=np.where(known, 0.123, np.nan)))
    assert (probability[known] == 0.123).all()
    assert np.abs(probability[~known] - 0.5).mean() < 0.05


def test_a_segment_that_is_never_treated_can_be_trimmed(sample_of):
    rng = np.random.default_rng(1)
    excluded = np.arange(1000) < 100
    features = {"segment": np.where(excluded, "trade", "retail"), "noise": rng.normal(size=1000)}
    sample = sample_of(features, ~excluded & (rng.random(1000) < 0.5), rng.random(1000) < 0.2, np.nan)
    probability, m0, m1 = cross_fit(sample)
    assert probability[excluded].max() < 0.01
    assert probability[~excluded].min() > 0.3
    assert np.isfinite(doubly_robust(sample, probability, m0, m1)).all()


@pytest.mark.parametrize("column", ["outcome", "treated"])
def test_flipping_a_row_moves_nothing_in_its_household(campaign, column):
    sample, _ = campaign(900)
    features = sample.features.append_column("store", [(np.arange(900) % 37).astype(str)])
    sample = replace(sample, features=features, household=np.arange(900) // 3, probability=np.full(900, np.nan))
    values = getattr(sample, column)
    before, after = (
        np.array(cross_fit(s)) for s in (sample, replace(sample, **{column: np.r_[1 - values[0], values[1:]]}))
    )
    assert (before[:, :3] == after[:, :3]).all()
    assert (before != after).any()


@pytest.mark.parametrize("rows", [0, 1, 5, 60])
def test_tiny_samples_give_finite_values(campaign, rows):
    sample, _ = campaign(rows)
    probability, m0, m1 = cross_fit(replace(sample, probability=np.full(rows, np.nan)))
    assert ((probability > 0) & (probability < 1)).all()
    assert np.isfinite([m0, m1]).all()


def test_a_large_randomised_arm_is_sampled_and_a_rare_one_is_kept_whole(sample_of, monkeypatch):
    rng, arms, fit = np.random.default_rng(3), [], nuisance._arms
    monkeypatch.setattr(nuisance, "ROWS_AN_ARM", 1500)
    monkeypatch.setattr(nuisance, "_arms", lambda training: arms.append(training.sample.treated) or fit(training))
    keen, treated = rng.normal(size=9000), np.arange(9000) >= 600
    sample = sample_of({"keen": keen}, treated, 2 * keen + 0.5 * treated + rng.normal(size=9000), 8400 / 9000)
    assert doubly_robust(sample, *cross_fit(sample)).mean() == pytest.approx(0.5, abs=0.12)
    taught = np.concatenate(arms)  # each row teaches two folds of three
    assert np.sum(taught == 0) == 2 * 600
    assert np.sum(taught == 1) == pytest.approx(2 * 1500, rel=0.1)
