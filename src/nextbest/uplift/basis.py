"""The terms of a sparse regression, chosen from millions by scanning them against the residual."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations, product
from math import factorial, prod

import numpy as np

from nextbest.uplift.encoding import BINS
from nextbest.uplift.functions import Tables, rounded
from nextbest.uplift.sample import Array
from nextbest.uplift.shapes import Shapes

# One shape, or several of different columns multiplied, in ascending order.
Term = tuple[int, ...]

MOST_FACTORS = 3
MOST_LINES = 80
MOST_ALIKE = 6  # new terms a round on the same columns
PARENT_SHAPES, PARENT_PAIRS = 48, 6
BLOCK = 2048  # rows at a time, to stay in the processor's cache


@dataclass(frozen=True)
class Residual:
    """Each row's slope and curvature of the log-likelihood, with the overall level taken out of the slope."""

    score: Array
    information: Array

    @classmethod
    def centred(cls, score: Array, information: Array) -> "Residual":
        return cls(score - information * (score.sum() / information.sum()), information)


@dataclass(frozen=True)
class Variants:
    """Each way to offer a term to the sampler."""

    loadings: Array  # term by variant
    term: Array
    columns: Array
    prior: Array


class Basis:
    """The terms chosen so far, and their values on the training rows. Every part of a term is a term too."""

    def __init__(self, shapes: Shapes, bins: Array) -> None:
        self.shapes, self.bins = shapes, bins
        self.values: dict[Term, Array] = {}

    def add(self, term: Term) -> None:
        if term in self.values:
            return
        if len(term) == 1:
            shape = self.shapes.values[term[0]].astype(np.float32)
            self.values[term] = shape.take(self.bins[self.shapes.column[term[0]]], mode="clip")
        else:
            for part in combinations(term, len(term) - 1):
                self.add(part)
            self.values[term] = self.values[term[:-1]] * self.values[term[-1:]]

    def columns(self, term: Term) -> tuple[int, ...]:
        return tuple(int(self.shapes.column[shape]) for shape in term)

    def add_lines(self, evidence: list[Array]) -> Array:
        """Every column's straight line, or those that rank best by any of the evidence."""
        rank = np.max([each[self.shapes.line].argsort(kind="stable").argsort() for each in evidence], axis=0)
        columns = np.sort(np.argsort(-rank, kind="stable")[:MOST_LINES])
        for line in self.shapes.line[columns].tolist():
            self.add((line,))
        return columns

    def evidence(self, residual: Residual) -> Array:
        """Half of each shape's squared z statistic, alone or beside its column's line, whichever is greater."""
        shapes, total = self.shapes, residual.information.sum()
        # One pass adds up both, as the parts of a complex number.
        sums, both = np.zeros((len(self.bins), BINS), complex), residual.score + 1j * residual.information
        for row, bins in zip(sums, self.bins, strict=True):
            np.add.at(row, bins.astype(np.intp), both)
        score, mass, line = sums.real[shapes.column], sums.imag[shapes.column], shapes.line[shapes.column]
        centred = shapes.values - np.sum(shapes.values * mass, axis=1, keepdims=True) / total
        signal, size = np.sum(centred * score, axis=1), np.sum(centred**2 * mass, axis=1) + 1e-9 * total
        slope = np.sum(centred * centred[line] * mass, axis=1) / size[line]
        beside = (signal - slope * signal[line]) ** 2 / (1.001 * size - slope**2 * size[line])
        return np.asarray(0.5 * np.maximum(signal**2 / size, beside))

    def add_shapes(self, evidence: Array, column_weight: Array, count: int) -> None:
        promise = evidence + np.log(self.shapes.prior * column_weight[self.shapes.column])
        self._add_best([(shape,) for shape in np.argsort(-promise, kind="stable").tolist()], count)

    def add_products(self, residual: Residual, column_weight: Array, inclusion: dict[Term, float], count: int) -> None:
        """Multiply terms that the posterior holds, or nearly does, and keep what explains most beyond its parts."""
        prior = 3 * self.shapes.prior * column_weight[self.shapes.column]
        appeal = {term: share + prod(prior[shape] for shape in term) for term, share in inclusion.items()}
        ranked = sorted(appeal, key=lambda term: -appeal[term])
        singles = [term for term in ranked if len(term) == 1][:PARENT_SHAPES]
        parents = singles + [term for term in ranked if len(term) == 2 and inclusion[term] > 0][:PARENT_PAIRS]
        total = residual.information.sum()
        weight, score = (residual.information / total).astype(np.float32), residual.score.astype(np.float32)
        means = {shape: self.values[(shape,)] @ weight for term in parents for shape in term}
        centred = np.empty((len(parents), len(weight)), np.float32)
        for row, (first, *others) in zip(centred, parents, strict=True):
            np.subtract(self.values[(first,)], means[first], out=row)
            for other in others:
                row *= self.values[(other,)] - means[other]
        signal, variance = np.zeros((len(parents), len(singles))), np.full(len(parents), 1e-3)
        for rows in _blocks(0, len(weight)):
            signal += (centred[:, rows] * score[rows]) @ centred[: len(singles), rows].T
            variance += centred[:, rows] ** 2 @ weight[rows]
        odds = np.log([appeal[term] for term in parents])
        promise = 0.5 * signal**2 / (total * np.outer(variance, variance[: len(singles)]))
        promise += np.add.outer(odds, odds[: len(singles)])
        best = np.divmod(np.argsort(-promise, axis=None, kind="stable")[: 40 * count], len(singles))
        self._add_best([tuple(sorted(parents[i] + singles[j])) for i, j in zip(*best, strict=True)], count)

    def _add_best(self, ranked: list[Term], count: int) -> None:
        taken: Counter[tuple[int, ...]] = Counter()
        limit = len(self.values) + count
        for term in ranked:
            if len(self.values) >= limit:
                break
            columns = self.columns(term)
            if term not in self.values and len(set(columns)) == len(term) and taken[columns] < MOST_ALIKE:
                taken[columns] += 1
                self.add(term)

    def moments(self, arm: slice, working: Array, information: Array) -> tuple[Array, Array, Array, float]:
        """One arm's centred Gram matrix and score, and the means of the terms and the response that were taken out."""
        total = information[arm].sum()
        level, root = working[arm].sum() / total, np.sqrt(information).astype(np.float32)
        weight = (information[arm] / total).astype(np.float32)
        means = np.array([values[arm] @ weight for values in self.values.values()] + [0], np.float32)
        stacked = [*self.values.values(), (working / information - level).astype(np.float32)]
        gram = np.zeros((len(stacked), len(stacked)))
        for rows in _blocks(arm.start, arm.stop):
            block = np.array([values[rows] for values in stacked])
            block -= means[:, None]
            block *= root[rows]
            gram += block @ block.T
        gram[np.diag_indices_from(gram)] *= 1 + 1e-5  # Single precision must not make it indefinite.
        return gram[:-1, :-1], gram[-1, :-1], means[:-1], level

    def combine(self, arm: slice, coefficients: Array) -> Array:
        total = np.zeros(arm.stop - arm.start, np.float32)
        for values, coefficient in zip(self.values.values(), coefficients.tolist(), strict=True):
            if coefficient:
                total += coefficient * values[arm]
        return total.astype(float)

    def variants(self, means: Array) -> Variants:
        """A product is offered about its factors' bottoms, tops and means, so that "A and not B" is one atom."""
        index = {term: i for i, term in enumerate(self.values)}
        blocks, priors = [], []
        for term in self.values:
            pivots = [[(0,), (0, 1, means[index[(shape,)]]), (0, 1)][len(term) - 1] for shape in term]
            about = -np.array(list(product(*pivots)), float)
            block = np.zeros((len(index), len(about)))
            for size in range(1, len(term) + 1):
                for kept in combinations(range(len(term)), size):
                    left_out = [i for i in range(len(term)) if i not in kept]
                    block[index[tuple(term[i] for i in kept)]] = about[:, left_out].prod(axis=1)
            blocks.append(block)
            # A product also stands for its neighbours, with slightly other cuts, that are not in the basis.
            stands_for = factorial(len(term)) * 3 ** (len(term) - 1)
            priors.append(prod(self.shapes.prior[shape] for shape in term) * stands_for / len(about))
        origin = np.repeat(np.arange(len(index)), [block.shape[1] for block in blocks])
        columns = np.array([(*self.columns(term), -1, -1)[:MOST_FACTORS] for term in self.values])
        return Variants(np.hstack(blocks), origin, columns[origin].T, np.array(priors)[origin])

    def tables(self, intercept: float, coefficients: Array) -> Tables:
        """Terms that differ only in the shape of their first factor share one look-up for it."""
        shapes = self.shapes
        merged: dict[tuple[int, ...], Array] = {}
        for (first, *others), coefficient in zip(self.values, coefficients, strict=True):
            if coefficient:
                key = (int(shapes.column[first]), *others)
                merged[key] = merged.get(key, 0) + coefficient * shapes.values[first]
        terms = [
            [_look_up(column, values), *(_look_up(shapes.column[shape], shapes.values[shape]) for shape in others)]
            for (column, *others), values in merged.items()
        ]
        return Tables(float(intercept), terms)


def _look_up(column: int, values: Array) -> tuple[int, list[float]]:
    last_change = np.flatnonzero(np.diff(values)).max(initial=0)
    return int(column), rounded(values[: last_change + 2])


def _blocks(start: int, stop: int) -> list[slice]:
    return [slice(at, min(at + BLOCK, stop)) for at in range(start, stop, BLOCK)]
