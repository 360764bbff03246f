"""Rosenbaum bounds: how strong a hidden bias would have to be to explain away an observational effect.

Gamma is how many times greater the odds of treatment may be for one of two customers who look alike.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit, ndtr

from nextbest.uplift.sample import Array

GAMMAS = (1.0, 1.1, 1.25, 1.5, 2.0, 3.0, 5.0)
LARGEST_GAMMA = 100.0
MOST_EXACT_PAIRS = 60


@dataclass(frozen=True)
class Bounds:
    """`p_values` bounds the one-sided p-value at each gamma; the bound reaches `alpha` at `critical_gamma`.

    The side tested is the one on which the pairs lean: `direction` is 1 if treatment seems to help, else -1.
    `critical_gamma` is 1 where the effect is not significant even without hidden bias.
    """

    pairs: int
    direction: int
    p_values: dict[float, float]
    critical_gamma: float


def rosenbaum_bounds(
    treated: Array,
    outcome: Array,
    probability: Array,
    campaign: Array | None = None,
    gammas: tuple[float, ...] = GAMMAS,
    alpha: float = 0.05,
) -> Bounds:
    """Wilcoxon's signed-rank test on matched pairs.

    Ties share a rank and zeros are dropped, so for a yes/no outcome this is McNemar's test.
    """
    first, second = match_pairs(treated, probability, campaign)
    differences = np.asarray(outcome, float)[first] - np.asarray(outcome, float)[second]
    ranks, positive = _signed_ranks(differences)
    direction = 1 if 2 * ranks[positive].sum() >= ranks.sum() else -1
    favourable = positive == (direction == 1)
    low, high = 1.0, LARGEST_GAMMA
    for _ in range(30):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if _upper_tail(ranks, favourable, middle) < alpha else (low, middle)
    p_values = {gamma: _upper_tail(ranks, favourable, gamma) for gamma in gammas}
    return Bounds(len(first), direction, p_values, low)


def match_pairs(
    treated: Array, probability: Array, campaign: Array | None = None, caliper: float = 0.2
) -> tuple[Array, Array]:
    """Row numbers of treated and control partners: same campaign, near neighbours first, nobody used twice.

    The caliper is in standard deviations of the log-odds of treatment.
    """
    if not len(treated):
        return np.zeros(0, int), np.zeros(0, int)
    arm, score = np.asarray(treated, bool), logit(np.clip(probability, 1e-6, 1 - 1e-6))
    group = np.zeros(len(arm), int) if campaign is None else np.unique(campaign, return_inverse=True)[1]
    # Ties are broken by a fixed shuffle, so that rows sorted by arm or outcome do not decide who is matched.
    shuffle = np.random.default_rng(0).permutation(len(arm))
    left, widest = np.lexsort((shuffle, score, group)), caliper * score.std() + 1e-12
    pairs = [np.zeros((2, 0), int)]
    while True:
        # Among neighbours in score order, take every pair that is nearer than the two pairs it overlaps.
        lower, upper = left[:-1], left[1:]
        gap = score[upper] - score[lower]
        allowed = np.flatnonzero((arm[lower] != arm[upper]) & (group[lower] == group[upper]) & (gap <= widest))
        if not len(allowed):
            break
        order = np.full(len(left) + 1, np.inf)
        order[allowed[np.lexsort((shuffle[lower[allowed]], gap[allowed]))] + 1] = np.arange(len(allowed))
        taken = np.flatnonzero((order[1:-1] < order[:-2]) & (order[1:-1] < order[2:]))
        pairs.append(np.array([lower[taken], upper[taken]]))
        left = np.delete(left, np.r_[taken, taken + 1])
    lower, upper = np.hstack(pairs)
    return np.where(arm[lower], lower, upper), np.where(arm[lower], upper, lower)


def _signed_ranks(differences: Array) -> tuple[Array, Array]:
    """Twice the mid-rank of each difference's size, which is a whole number, and whether it is positive."""
    differences = differences[differences != 0]
    _, position, ties = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    return (2 * np.cumsum(ties) - ties + 1)[position], differences > 0


def _upper_tail(ranks: Array, favourable: Array, gamma: float) -> float:
    chance, statistic = gamma / (1 + gamma), int(ranks[favourable].sum())
    if len(ranks) > MOST_EXACT_PAIRS:
        spread = np.sqrt(chance * (1 - chance) * np.sum(ranks.astype(float) ** 2))
        half_step = np.gcd.reduce(ranks) / 2
        return float(ndtr((chance * ranks.sum() - statistic + half_step) / spread))
    distribution = np.r_[1.0, np.zeros(ranks.sum())]
    for rank in ranks:
        distribution = (1 - chance) * distribution + chance * np.roll(distribution, rank)
    return min(1.0, float(distribution[statistic:].sum()))
