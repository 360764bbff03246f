"""Out-of-fold probabilities of treatment and arm means, for the doubly robust score."""

import numpy as np

from nextbest.uplift.arms import QUICK, fit_arms
from nextbest.uplift.boosting import OUTCOME_TREES, boost
from nextbest.uplift.encoding import encode
from nextbest.uplift.functions import Function, Mean, Rows, Sum, constant
from nextbest.uplift.sample import Array, Sample
from nextbest.uplift.sparse import Bernoulli, Round, sparse_regression
from nextbest.uplift.training import FOLDS, Training, one_blas_thread

# The last rounds add no terms; they let a group that is never, or always, treated reach its true probability.
PROPENSITY = [Round(24, 0, 2), Round(16, 16, 3), Round(8, 16, 3), Round(0, 0, 3), Round(0, 0, 6)]
# Where the chance of treatment is known, the arm means only take noise out of the score, and more rows add little.
ROWS_AN_ARM = 30_000


def cross_fit(sample: Sample) -> tuple[Array, Array, Array]:
    """Each row's probability (estimated where it is NaN, and not trimmed) and its expected outcome in each arm.

    Nothing about a row's values has seen its household: not the models, and not the encodings either.
    """
    probability, m0, m1 = sample.probability.copy(), np.zeros(len(sample)), np.zeros(len(sample))
    unknown, fold = np.isnan(probability), sample.folds(FOLDS, salt=1)
    arm_size = np.where(sample.treated, np.sum(sample.treated), np.sum(1 - sample.treated))
    is_sampled = unknown.any() | (sample.folds(1000, salt=3) < 1000 * ROWS_AN_ARM / arm_size)
    with one_blas_thread():
        for held_out in (fold == k for k in np.unique(fold)):
            training = Training(sample.take(~held_out & is_sampled), for_uplift=False)
            rows = Rows(encode(training.design.encodings, sample.take(held_out).features, held_out.sum()))
            m0[held_out], m1[held_out] = (training.unit * rows(arm) for arm in _arms(training))
            if (held_out & unknown).any():
                probability[held_out & unknown] = rows(_propensity(training))[unknown[held_out]]
    return probability, m0, m1


def _arms(training: Training) -> list[Function]:
    if not all(training.can_learn(training.outcome, training.sample.treated == arm) for arm in (0, 1)):
        return [constant(mean) for mean in training.arm_means()]
    arms = fit_arms(training, training.masks[-1], QUICK)
    return [arms.control, arms.treated]


def _propensity(training: Training) -> Function:
    treated = training.sample.treated
    if not training.can_learn(treated, training.masks[-1]):
        return constant((treated.sum() + 0.5) / (len(treated) + 1))
    weight = np.full(len(treated), 1 / training.sample.design_effect(treated - treated.mean()))
    likelihood = Bernoulli(treated, weight)
    odds = sparse_regression(training.shapes, training.bins, likelihood, PROPENSITY).parts[0]
    # Targeting rules can be deeper than three conditions, so trees take one more Newton step.
    score, information = likelihood(Rows(training.bins)(odds))
    information += 0.01 * weight
    trees = boost(training, score / information, information, OUTCOME_TREES, patience=3)[-1]
    return Mean([Sum([odds, trees], [1.0, 1.0])], "logit")
