"""The few kinds of function that every fitted model is built from. Each gives a number for each row of bins."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Literal

import numpy as np
from scipy.special import expit

from nextbest.uplift.encoding import BINS
from nextbest.uplift.entrants import Predictor, Stored, entrant
from nextbest.uplift.sample import Array


class Rows:
    """Binned rows, and the value on them of each function asked for, so that a shared part is worked out once."""

    def __init__(self, bins: Array) -> None:
        self.bins = np.ascontiguousarray(bins)
        self.known: dict[Function, Array] = {}

    def __len__(self) -> int:
        return int(self.bins.shape[1])

    def __call__(self, function: "Function") -> Array:
        if function not in self.known:
            self.known[function] = function.evaluate(self)
        return self.known[function]


@dataclass(frozen=True, eq=False)
class Tables:
    """A sum of products of look-ups. Each is a column and its bins' values; the last serves all later bins."""

    intercept: float
    terms: list[list[tuple[int, list[float]]]]

    @cached_property
    def grids(self) -> dict[tuple[int, ...], Array]:
        """The terms on each set of columns, added up into one table with an axis for each column."""
        grids: dict[tuple[int, ...], Array] = {}
        for term in sorted(map(sorted, self.terms), key=len, reverse=True):
            factors = {column: np.take(values, np.arange(BINS), mode="clip") for column, values in term}
            columns = next((held for held in grids if factors.keys() <= set(held)), tuple(factors))
            axes = np.ix_(*(factors.get(column, np.ones(BINS)) for column in columns))
            grids[columns] = np.asarray(grids.get(columns, 0) + prod(axes))
        return grids

    def evaluate(self, rows: Rows) -> Array:
        total = np.full(len(rows), self.intercept)
        for (first, *others), grid in self.grids.items():
            cell = rows.bins[first]
            for column in others:
                cell = cell * np.uint32(BINS) + rows.bins[column]
            total += grid.take(cell, mode="clip")
        return total


@dataclass(frozen=True, eq=False)
class Trees:
    """A LightGBM regression, in LightGBM's own text format. An S-learner's trees take the arm as one more column.

    Comparing whole columns of bytes is several times faster than LightGBM's walk through each row.
    """

    text: str
    arm: int | None = None

    @cached_property
    def trees(self) -> list[tuple[list[tuple[int, ...]], Array]]:
        """Each tree's splits as (column, cut, left, right), and its leaves' values. Leaf `i` is the child `~i`."""
        trees = []
        for block in self.text.split("\nTree=")[1:]:
            tree = {name: np.array(values.split(), float) for name, values in re.findall(r"(\w+)=(.*)", block)}
            splits = [tree[name] for name in ("split_feature", "threshold", "left_child", "right_child")]
            trees.append((list(map(tuple, np.floor(splits).astype(int).T.tolist())), tree["leaf_value"]))
        return trees

    def evaluate(self, rows: Rows) -> Array:
        total, bins = np.zeros(len(rows)), [*rows.bins, np.full(len(rows), self.arm or 0)]
        for splits, values in self.trees:
            leaf: dict[int, Array | int] = {~i: i for i in range(len(values))}
            for node, (column, cut, left, right) in reversed(list(enumerate(splits))):
                leaf[node] = leaf[left] + (bins[column] > cut).view(np.int8) * (leaf[right] - leaf[left])
            total += values.take(leaf.get(0, 0), mode="clip")
        return total


@dataclass(frozen=True, eq=False)
class Entered:
    """An entrant's probability of the outcome, when this share of such customers is treated."""

    name: str
    stored: Stored
    share: float

    @cached_property
    def predict(self) -> Predictor:
        return entrant(self.name).load(self.stored)

    def evaluate(self, rows: Rows) -> Array:
        control, treated = (self.predict(tree_input(rows.bins, arm)) for arm in (0, 1))
        return np.asarray(control + self.share * (treated - control))


@dataclass(frozen=True, eq=False)
class Forest:
    """The mean of complete binary trees. Node `i` sends a row to `2i + 1`, or `2i + 2` if its bin is above the cut."""

    columns: list[list[int]]
    cuts: list[list[int]]
    leaves: list[list[float]]

    def evaluate(self, rows: Rows) -> Array:
        total = np.zeros(len(rows))
        for columns, cuts, leaves in zip(self.columns, self.cuts, self.leaves, strict=True):
            total += np.take(leaves, leaf_of(rows.bins, np.array(columns), np.array(cuts)))
        return total / len(self.leaves)


@dataclass(frozen=True, eq=False)
class Sum:
    """A weighted sum; with no parts, a constant."""

    parts: list["Function"]
    weights: list[float]
    intercept: float = 0.0

    def evaluate(self, rows: Rows) -> Array:
        total = np.full(len(rows), self.intercept, dtype=float)
        for weight, part in zip(self.weights, self.parts, strict=True):
            total += weight * rows(part)
        return total


@dataclass(frozen=True, eq=False)
class Product:
    parts: list["Function"]

    def evaluate(self, rows: Rows) -> Array:
        first, second = self.parts
        return np.asarray(rows(first) * rows(second))


@dataclass(frozen=True, eq=False)
class Curve:
    """A piecewise-linear curve, flat beyond its ends, applied to one part."""

    parts: list["Function"]
    knots: list[float]
    values: list[float]

    def evaluate(self, rows: Rows) -> Array:
        return np.asarray(np.interp(rows(self.parts[0]), self.knots, self.values))


@dataclass(frozen=True, eq=False)
class Norm:
    """The root of a weighted sum of squares: how independent errors add up."""

    parts: list["Function"]
    weights: list[float]

    def evaluate(self, rows: Rows) -> Array:
        squares = (weight * rows(part) ** 2 for weight, part in zip(self.weights, self.parts, strict=True))
        return np.asarray(np.sqrt(sum(squares, np.zeros(len(rows)))))


Link = Literal["logit", "log"]


@dataclass(frozen=True, eq=False)
class Mean:
    """One part, taken from a link's scale to the outcome's."""

    parts: list["Function"]
    link: Link

    def evaluate(self, rows: Rows) -> Array:
        return inverse_link(rows(self.parts[0]), self.link)


Function = Tables | Trees | Entered | Forest | Sum | Product | Curve | Norm | Mean


def constant(value: float) -> Sum:
    return Sum([], [], float(value))


def difference(first: Function, second: Function) -> Sum:
    return Sum([first, second], [1.0, -1.0])


def product(first: Function, second: Function) -> Product:
    return Product([first, second])


def clipped(function: Function, low: float, high: float) -> Curve:
    return Curve([function], [float(low), float(high)], [float(low), float(high)])


def inverse_link(score: Array, link: Link) -> Array:
    return np.asarray(expit(np.clip(score, -12, 12)) if link == "logit" else np.exp(np.clip(score, -50, 50)))


def tree_input(bins: Array, arm: Array | int | None = None) -> Array:
    """Bins as LightGBM and the entrants take them."""
    if arm is not None:
        bins = np.vstack([bins, np.broadcast_to(arm, bins.shape[1]).astype(np.uint8)])
    return bins.T.astype(np.float32, order="C")


def leaf_of(bins: Array, columns: Array, cuts: Array) -> Array:
    node, row = np.zeros(bins.shape[1], np.intp), np.arange(bins.shape[1])
    offsets = columns * len(row)
    for _ in range(len(cuts).bit_length()):
        node = 2 * node + 1 + (bins.take(offsets.take(node) + row) > cuts.take(node))
    return node - len(cuts)


def rounded(values: Array) -> list[float]:
    """To five digits of the largest value, which keeps a stored model small."""
    digits = 4 - int(np.floor(np.log10(np.abs(values).max(initial=1e-30))))
    return [float(value) for value in np.round(values, digits)]
