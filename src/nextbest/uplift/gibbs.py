"""The posterior mean of a linear model with a few large effects and many small ones, from its Gram matrix alone.

The large effects fill a fixed number of slots. A collapsed Gibbs sampler empties one slot at a time and refills it,
or not, from all the atoms at once. The small effects are Gaussian, in groups whose variances are sampled too.
The noise has variance one, and every variance here is in squared standard errors.
"""

from dataclasses import dataclass

import numpy as np

from nextbest.uplift.sample import Array

LARGE_VARIANCE = 16.0
# Atoms can be collinear, and then only the prior keeps their equations solvable. This one shrinks by a millionth.
MOST_VARIANCE = 1e6
SMALL_VARIANCES = np.array([1e-4, 0.15, 0.4, 1, 2.5, 6, 15, 50, 200])
SMALL_LOG_PRIOR = np.log([12, 1, 1, 1, 1, 1, 0.5, 0.25, 0.25])
# The prior on columns counts for this many uses of them; a use in another role counts for a quarter of one.
PRIOR_USES, BORROWED_USE = 6.0, 0.25
# The number of atoms of each kind is negative binomial with this chance of one more.
ONE_MORE = 0.6


@dataclass(frozen=True)
class Atoms:
    """Candidates for the slots. Those of one `role` share an effect size, and favour the columns it already uses."""

    loadings: Array  # basis term by atom
    role: Array
    columns: Array  # a row for each factor that an atom may have; -1 where it has fewer
    prior: Array  # of its shapes, given its columns
    expected: Array  # how many atoms, before seeing data, by role and number of factors
    column_prior: Array


@dataclass(frozen=True)
class Posterior:
    large: Array  # the mean coefficient of each atom
    small: Array  # the mean of the small effects, on the basis
    inclusion: Array  # the share of draws that held each atom
    last: list[int]


def sample_posterior(
    gram: Array, score: Array, atoms: Atoms, groups: list[Array], slots: int, sweeps: int, start: list[int]
) -> Posterior:
    """`groups` holds the loadings of each group of small effects, and `start` the atoms held at first."""
    rng = np.random.default_rng(0)
    system, odds = _System(gram, score, atoms.loadings, groups), _PriorOdds(atoms)
    held, roles = (start + [-1] * slots)[:slots], len(atoms.expected)
    variance = np.full(roles, 4 * LARGE_VARIANCE)
    large, small, inclusion = np.zeros(len(atoms.role)), np.zeros(len(score)), np.zeros(len(atoms.role))
    burn_in = max(1, sweeps // 5)
    for sweep in range(sweeps):
        ridge, mean, others = 1 / np.minimum(variance, MOST_VARIANCE)[atoms.role], np.zeros(len(large)), None
        for slot, draw in enumerate(rng.random(slots)):
            held[slot] = -1
            active = [atom for atom in held if atom >= 0]
            if active != others:  # From one empty slot to the next, nothing changes.
                others = active
                chances, expected = system.refill(active, ridge, odds(active) / (slots - len(active)))
            mean += expected / slots
            chosen = int(chances.searchsorted(draw))
            held[slot] = chosen if chosen < len(large) else -1
        active = [atom for atom in held if atom >= 0]
        if sweep >= burn_in:
            large += mean
            small += system.small_effects(mean)
            inclusion[active] += 1
        rows, covariance = system.covariance(active, ridge)
        root = np.linalg.cholesky(rows[:, active] + np.diag(ridge[active]))
        drawn = covariance @ (system.signal[active] + root @ rng.normal(size=len(active)))
        role = atoms.role[active]
        variance = (2 * LARGE_VARIANCE + np.bincount(role, drawn**2, roles)) / (2 + np.bincount(role, minlength=roles))
        system.resample_groups(active, drawn, rng)
    draws = sweeps - burn_in
    return Posterior(large / draws, small / draws, inclusion / draws, active)


class _System:
    """The atoms' normal equations, with the small effects integrated out."""

    def __init__(self, gram: Array, score: Array, loadings: Array, groups: list[Array]) -> None:
        self.loadings, self.cross, self.dense = loadings, gram @ loadings, np.hstack(groups)
        self.raw_size, self.raw_signal = np.einsum("ij,ij->j", loadings, self.cross), score @ loadings
        self.dense_gram, self.dense_cross = self.dense.T @ gram @ self.dense, self.dense.T @ self.cross
        self.dense_signal = score @ self.dense
        self.groups = np.split(np.arange(self.dense.shape[1]), np.cumsum([group.shape[1] for group in groups])[:-1])
        self.spectra = [np.linalg.eigh(self.dense_gram[np.ix_(group, group)]) for group in self.groups]
        self._integrate(np.full(self.dense.shape[1], SMALL_VARIANCES[0]))

    def _integrate(self, variances: Array) -> None:
        self.variances = variances
        self.dense_inverse = np.linalg.inv(self.dense_gram + np.diag(1 / variances))
        self.absorbed = self.dense_inverse @ self.dense_cross
        self.size = self.raw_size - np.einsum("ij,ij->j", self.absorbed, self.dense_cross)
        self.signal = self.raw_signal - self.dense_signal @ self.absorbed
        self.rows: dict[int, Array] = {}

    def covariance(self, active: list[int], ridge: Array) -> tuple[Array, Array]:
        """The active atoms' rows of the Gram matrix, and their coefficients' posterior covariance."""
        for atom in active:
            if atom not in self.rows:
                used = np.flatnonzero(self.loadings[:, atom])
                overlap = self.loadings[used, atom] @ self.cross[used]
                self.rows[atom] = overlap - self.absorbed[:, atom] @ self.dense_cross
        rows = np.array([self.rows[atom] for atom in active]).reshape(len(active), len(ridge))
        return rows, np.linalg.inv(rows[:, active] + np.diag(ridge[active]))

    def refill(self, active: list[int], ridge: Array, odds: Array) -> tuple[Array, Array]:
        """The atoms' cumulative chances of filling an empty slot, and all coefficients averaged over that choice."""
        rows, covariance = self.covariance(active, ridge)
        explained, coefficients = covariance @ rows, covariance @ self.signal[active]
        precision = np.maximum(self.size - np.einsum("ij,ij->j", explained, rows), 0) + ridge
        signal = self.signal - coefficients @ rows
        evidence = 0.5 * signal**2 / precision
        top = evidence.max()
        chance = np.exp(np.maximum(evidence - top, -80)) * np.sqrt(ridge / precision) * odds
        chance /= chance.sum() + np.exp(-min(top, 80))
        expected = chance * signal / precision
        np.add.at(expected, active, coefficients - explained @ expected)
        return np.cumsum(chance), expected

    def small_effects(self, large: Array) -> Array:
        return np.asarray(self.dense @ (self.dense_inverse @ self.dense_signal - self.absorbed @ large))

    def resample_groups(self, active: list[int], coefficients: Array, rng: np.random.Generator) -> None:
        rest, variances = self.dense_signal - self.dense_cross[:, active] @ coefficients, self.variances.copy()
        for group, (values, vectors) in zip(self.groups, self.spectra, strict=True):
            inflation = 1 + np.outer(SMALL_VARIANCES, np.maximum(values, 0))
            evidence = SMALL_VARIANCES[:, None] * (rest[group] @ vectors) ** 2 / inflation - np.log(inflation)
            noisy = 0.5 * evidence.sum(axis=1) + SMALL_LOG_PRIOR + rng.gumbel(size=len(SMALL_VARIANCES))
            variances[group] = SMALL_VARIANCES[noisy.argmax()]
        if not np.array_equal(variances, self.variances):
            self._integrate(variances)


class _PriorOdds:
    """Each atom's prior odds given those held: kinds of atom, and columns, that have proved useful are favoured."""

    def __init__(self, atoms: Atoms) -> None:
        roles, factors = atoms.expected.shape
        width = len(atoms.column_prior) + 1  # The last place stands for no factor.
        self.prior, self.expected = ONE_MORE * atoms.prior, atoms.expected.ravel()
        self.kind = factors * atoms.role + np.sum(atoms.columns[1:] >= 0, axis=0)
        self.places = atoms.role * width + atoms.columns % width
        self.sharing = BORROWED_USE + (1 - BORROWED_USE) * np.eye(roles)
        self.base = np.tile(PRIOR_USES * np.append(atoms.column_prior, 0), (roles, 1))

    def __call__(self, active: list[int]) -> Array:
        uses = np.bincount(self.places[:, active].ravel(), minlength=self.base.size).reshape(self.base.shape)
        column_weight = self.base + self.sharing @ np.minimum(uses, 2)
        column_weight /= column_weight[:, :-1].sum(axis=1, keepdims=True)
        column_weight[:, -1] = 1
        rate = self.expected + np.bincount(self.kind[active], minlength=len(self.expected))
        return np.asarray(self.prior * rate.take(self.kind) * column_weight.take(self.places).prod(axis=0))
