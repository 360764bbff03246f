"""From a table of features to a matrix of bin numbers, with everything learnt on training rows only.

Every learner reads the same bins. Bin 0 is NULL, and the outermost cuts are the 1st and 99th percentiles, so
anything beyond them is winsorised.
"""

import math
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nextbest.uplift.sample import Array, Sample

# There is a cut at each end of these quantiles, and one between each neighbouring pair.
QUANTILES = np.linspace(0.01, 0.99, 41)
BINS = len(QUANTILES) + 3
FOLDS = 5
MOST_INDICATORS = 24
MOST_LEVELS = 5000
FEWEST_ROWS = 5


@dataclass(frozen=True)
class Encoding:
    """One column of the matrix. A categorical's `levels` (NULL is one) stand for `values`, and any other for zero."""

    feature: str
    cuts: list[float]
    levels: list[str | None] | None = None
    values: list[float] | None = None

    def __call__(self, column: pa.ChunkedArray) -> Array:
        if self.levels is None or self.values is None:
            return _bin(_numbers(column), self.cuts)
        return np.asarray(_bin(np.append(self.values, 0.0), self.cuts)[_positions(column, self.levels)])


@dataclass(frozen=True)
class Design:
    """`bins` is by encoding and training row; `centres` is the mean value by encoding and bin."""

    encodings: list[Encoding]
    bins: Array
    centres: Array


def encode(encodings: list[Encoding], features: pa.Table | pa.RecordBatch, rows: int) -> Array:
    bins = np.empty((len(encodings), rows), dtype=np.uint8)
    present = set(features.schema.names)
    for feature, group in groupby(enumerate(encodings), key=lambda numbered: numbered[1].feature):
        column = distinct(features[feature] if feature in present else pa.nulls(rows, pa.float64()))
        places = column.indices.to_numpy().astype(np.intp)
        for j, encoding in group:
            encoding(column.dictionary).take(places, out=bins[j], mode="clip")
    return bins


def distinct(column: pa.Array | pa.ChunkedArray) -> pa.DictionaryArray:
    """Most features take few values, so each is binned once. A column that is already in this form is left as it is."""
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return pc.dictionary_encode(column, null_encoding="encode")


def learn_design(sample: Sample, *, for_uplift: bool = True) -> Design:
    """No row's target encoding has seen its own household. Features that never vary are left out."""
    targets, fold = _targets(sample, for_uplift), sample.folds(FOLDS, salt=2)
    encodings, bins, centres = [], [], []
    for name, column in zip(sample.features.column_names, sample.features.columns, strict=True):
        is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
        for numbers, levels, values in (
            _categorical(column, targets, fold) if is_text else [(_numbers(column), None, None)]
        ):
            cuts = _cuts(numbers)
            binned = _bin(numbers, cuts)
            counts = np.bincount(binned, minlength=BINS)
            if np.count_nonzero(counts) > 1:
                encodings.append(Encoding(name, cuts, levels, values))
                bins.append(binned)
                ends = (cuts[0], np.nextafter(cuts[-1], np.inf)) if len(cuts) > 1 else (-1e30, 1e30)
                inside = np.nan_to_num(np.clip(numbers, *np.clip(ends, -1e300, 1e300)))
                centres.append(np.bincount(binned, inside, BINS) / np.maximum(counts, 1))
    return Design(
        encodings, np.array(bins, dtype=np.uint8).reshape(len(bins), len(sample)), np.array(centres).reshape(-1, BINS)
    )


def _numbers(column: pa.ChunkedArray) -> Array:
    return np.asarray(column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _positions(column: pa.ChunkedArray, levels: list[str | None]) -> Array:
    found = pc.index_in(column.cast(pa.string()), value_set=pa.array(levels, pa.string()))
    return np.asarray(found.fill_null(len(levels)).to_numpy(zero_copy_only=False))


def _cuts(numbers: Array) -> list[float]:
    known = np.sort(numbers[np.isfinite(numbers)])
    if not len(known):
        return []
    marks = known[np.rint(QUANTILES * (len(known) - 1)).astype(int)].tolist()
    cuts = np.unique([marks[0], *(_roundest(low, high) for low, high in pairwise(marks)), marks[-1]])
    if cuts[-1] == known[-1]:  # Set the top value apart from those below it, however few they are.
        cuts = np.union1d(cuts[:-1], known[known < known[-1]][-1:])
    return [float(cut) for cut in cuts]


def _roundest(low: float, high: float) -> float:
    """The roundest number from `low` to just below `high`: rules and habits change at such numbers."""
    if 1e-9 * abs(low) + 1e-12 < high - low < 1e15:
        digits = -math.floor(math.log10(high - low))
        for step in (100, 50, 10, 5, 1):
            cut = round(math.ceil(low * 10.0**digits * 10 / step) * step / 10 / 10.0**digits, digits + 1)
            if low <= cut < high:
                return cut
    return low


def _bin(numbers: Array, cuts: list[float]) -> Array:
    # With so few cuts, vectorised comparisons are several times faster than a binary search.
    bins = (~np.isnan(numbers)).astype(np.uint8)
    for cut in cuts:
        bins += (numbers > cut).view(np.uint8)
    return np.asarray(bins)


def _targets(sample: Sample, for_uplift: bool) -> list[tuple[Array, Array]]:
    """What a level is encoded by, as values and their weights: the outcome, and its uplift or the unknown arm."""
    targets = [(sample.outcome, np.ones(len(sample)))]
    if for_uplift and len(sample):
        targets.append(((sample.outcome - sample.outcome.mean()) / sample.surprise, sample.surprise**2))
    elif np.isnan(sample.probability).any():
        targets.append((sample.treated, np.ones(len(sample))))
    return targets


def _categorical(
    column: pa.ChunkedArray, targets: list[tuple[Array, Array]], fold: Array
) -> list[tuple[Array, list[str | None] | None, list[float] | None]]:
    """An indicator for each of a few levels, or target encodings of many.

    Never both: within a level, an out-of-fold mean falls as the row's own outcome rises, and a model that knew the
    level would read the outcome from it.
    """
    counts = pc.value_counts(column)
    common = pa.table({"level": counts.field(0), "rows": counts.field(1)}).filter(pc.field("rows") >= FEWEST_ROWS)
    levels = common.sort_by([("rows", "descending"), ("level", "ascending")])["level"][:MOST_LEVELS].to_pylist()
    level = _positions(column, levels)
    if len(levels) <= MOST_INDICATORS:
        shown = levels[:1] if len(counts) == 2 else levels
        return [((level == i).astype(float), [name], [1.0]) for i, name in enumerate(shown)]
    encoded: list[tuple[Array, list[str | None] | None, list[float] | None]] = []
    for target, weight in targets:
        out_of_fold = np.zeros(len(level))
        for k in range(FOLDS):
            rest = fold != k
            out_of_fold[~rest] = _smoothed_means(level[rest], target[rest], weight[rest], len(levels))[level[~rest]]
        encoded.append((out_of_fold, levels, _smoothed_means(level, target, weight, len(levels))[:-1].tolist()))
    return encoded


def _smoothed_means(level: Array, target: Array, weight: Array, levels: int) -> Array:
    """Each level's distance from the overall mean, shrunk by empirical Bayes; zero for the rare levels at the end."""
    if not len(level):
        return np.zeros(levels + 1)
    centred = target - np.average(target, weights=weight)
    noise = np.mean(weight * centred**2) + 1e-12
    mass = np.bincount(level, weight, levels + 1)[:-1]
    total = np.bincount(level, weight * centred, levels + 1)[:-1]
    seen = mass > 0
    excess = (total[seen] ** 2 / mass[seen]).sum() - (seen.sum() - 1) * noise
    between = max(excess, noise * np.sqrt(seen.sum())) / max(mass.sum(), 1e-12)
    return np.append(total * between / (mass * between + noise), 0.0)
