"""Bayesian regression on the shapes of single features and on their products.

Each round linearises the likelihood, adds the most promising terms to a basis, and averages over the posterior on it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from nextbest.uplift.basis import Basis, Residual, Term
from nextbest.uplift.functions import Tables, inverse_link
from nextbest.uplift.gibbs import PRIOR_USES, Atoms, sample_posterior
from nextbest.uplift.sample import Array
from nextbest.uplift.shapes import Shapes

# Terms of one, two and three factors expected before seeing data: in an outcome, and in an effect on it.
EXPECTED = np.array([[4.0, 1.0, 0.3], [1.5, 1.0, 0.3]])
SLOTS = np.array([18, 10])
NEGLIGIBLE = 0.03  # standard errors
LONGEST_PULL = 10.0  # log-odds


class Round(NamedTuple):
    """How many shapes and products to add for each role, and how long to sample."""

    shapes: int
    products: int
    sweeps: int


@dataclass(frozen=True)
class Gaussian:
    """`weight` is each row's precision, up to a common factor if `learn_noise`."""

    target: Array
    weight: Array
    learn_noise: bool = False

    def start(self) -> float:
        return float(np.average(self.target, weights=self.weight))

    def __call__(self, prediction: Array) -> tuple[Array, Array]:
        residual = self.target - prediction
        noise = np.mean(residual**2) + 1e-4 * self.target.var() if self.learn_noise else 1
        return self.weight * residual / noise, self.weight / noise

    def step(self, prediction: Array, proposal: Array) -> float:
        return 1.0


@dataclass(frozen=True)
class Bernoulli:
    target: Array
    weight: Array

    def start(self) -> float:
        rate = np.average(self.target, weights=self.weight)
        return float(np.log(rate / (1 - rate)))

    def __call__(self, prediction: Array) -> tuple[Array, Array]:
        """A row that is confidently wrong has a slope but no curvature, and would pull Newton's step without limit."""
        mean = inverse_link(prediction, "logit")
        error = self.target - mean
        return self.weight * error, self.weight * np.maximum(mean * (1 - mean), np.abs(error) / LONGEST_PULL)

    def step(self, prediction: Array, proposal: Array) -> float:
        """Newton's step is too long for a rare outcome and too short for a predictable one; change it if that pays."""
        sign = 1 - 2 * self.target

        def loss(step: float) -> float:
            score = sign * (prediction + step * (proposal - prediction))
            return float(self.weight @ (np.maximum(score, 0) + np.log1p(np.exp(-np.abs(score)))))

        step, least = 1.0, loss(1.0)
        for factor in (0.5, 1.5):
            while (other := loss(step * factor)) < least - 20:
                step, least = step * factor, other
        return step


@dataclass(frozen=True)
class SparseFit:
    parts: list[Tables]  # the function; with two arms, the first's function and what the second adds to it
    usage: Array  # by column, the expected number of terms in the first part


def sparse_regression(
    shapes: Shapes,
    bins: Array,
    likelihood: Gaussian | Bernoulli,
    rounds: list[Round],
    *,
    controls: int = 0,
    is_effect: bool = False,
    column_prior: Array | None = None,
) -> SparseFit:
    """Fit one function or, if the first `controls` rows are untreated, an outcome and the effect on it together."""
    count, start = bins.shape[1], likelihood.start()
    arms = [slice(0, controls), slice(controls, count)] if controls else [slice(0, count)]
    kinds = [0, 1] if controls else [int(is_effect)]
    column_prior = shapes.column_prior if column_prior is None else column_prior
    basis, prediction = Basis(shapes, bins), np.full(count, start)
    intercepts, coefficients = np.full(len(arms), start), np.zeros((len(arms), 0))
    usage = np.zeros((len(arms), len(bins)))
    inclusion: list[dict[Term, float]] = []
    held: list[tuple[int, int]] = []
    for this in rounds:
        score, information = likelihood(prediction)
        mass = np.array([information[arm].sum() for arm in arms])
        # By arm and role. An atom is shared or for the treated alone. Scans and small effects centre the
        # treatment instead, so that they do not mistake an outcome for an effect.
        roles = np.tri(len(arms))
        contrasts = roles - np.array([0, mass[-1] / mass.sum()])[: len(arms)]
        by_row = np.repeat(contrasts.T, [arm.stop - arm.start for arm in arms], axis=1)
        residuals = [Residual.centred(contrast * score, contrast**2 * information) for contrast in by_row]
        evidence = [basis.evidence(residual) for residual in residuals if this.shapes]
        if not basis.values:
            families = shapes.family[basis.add_lines(evidence)]
        for role, column_weight in enumerate(column_prior + np.minimum(usage, 1) / PRIOR_USES):
            if this.products:
                basis.add_products(residuals[role], column_weight, inclusion[role], this.products)
            if this.shapes:
                basis.add_shapes(evidence[role], column_weight, this.shapes)

        moments = [basis.moments(arm, score + information * prediction, information) for arm in arms]
        grams, scores, means, levels = (np.array(part) for part in zip(*moments, strict=True))
        variants, unit = basis.variants(mass @ means / mass.sum()), np.eye(len(basis.values))
        width = len(variants.term)
        atoms = Atoms(
            _standardised(roles, variants.loadings, grams, mass),
            np.repeat(np.arange(len(arms)), width),
            np.tile(variants.columns, len(arms)),
            np.tile(variants.prior, len(arms)),
            EXPECTED[kinds],
            column_prior,
        )
        groups = [
            _standardised(contrast[:, None], unit[:, np.flatnonzero(families == family)], grams, mass)
            for contrast in contrasts.T
            for family in np.unique(families)
        ]
        first = [role * width + variant for role, variant in held]
        posterior = sample_posterior(
            block_diag(*grams), scores.ravel(), atoms, groups, SLOTS[kinds].sum(), this.sweeps, first
        )
        held = [divmod(atom, width) for atom in posterior.last]
        shares = posterior.inclusion.reshape(len(arms), width)
        inclusion = [dict(zip(basis.values, np.bincount(variants.term, share), strict=True)) for share in shares]
        uses = variants.columns.ravel() + 1
        usage = np.array([np.bincount(uses, np.resize(share, len(uses)), len(bins) + 1)[1:] for share in shares])

        # Leaving out the terms that hardly count makes scoring cheaper.
        owner = atoms.role * len(unit) + np.tile(variants.term, len(arms))
        large = posterior.large * (np.bincount(owner, np.abs(posterior.large))[owner] > NEGLIGIBLE)
        fitted = (atoms.loadings @ large + posterior.small).reshape(len(arms), -1)
        levels -= np.sum(fitted * means, axis=1)
        proposal = np.concatenate([levels[i] + basis.combine(arm, fitted[i]) for i, arm in enumerate(arms)])
        step = likelihood.step(prediction, proposal)
        earlier = np.pad(coefficients, ((0, 0), (0, len(unit) - coefficients.shape[1])))
        coefficients = (1 - step) * earlier + step * fitted
        intercepts = (1 - step) * intercepts + step * levels
        prediction = (1 - step) * prediction + step * proposal
    changes = zip(np.diff(intercepts, prepend=0), np.diff(coefficients, axis=0, prepend=0), strict=True)
    return SparseFit([basis.tables(*change) for change in changes], usage[0])


def _standardised(roles: Array, loadings: Array, grams: Array, mass: Array) -> Array:
    """Loadings on both arms' bases, in standard errors; a floor keeps rare groups from being allowed huge effects."""
    sizes = np.sum(loadings * (grams @ loadings), axis=1) + 0.01 * mass[:, None]
    return np.asarray(np.kron(roles, loadings) / np.sqrt(roles.T**2 @ sizes).ravel())
