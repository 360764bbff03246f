"""How the tables that SQL prepares become the uplift library's input, and how its models are stored."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
import pyarrow as pa
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from nextbest.engine import threads
from nextbest.uplift import Sample, UpliftModel
from nextbest.uplift.encoding import distinct
from nextbest.uplift.sample import Array

FEATURE_PREFIX = "feature__"
FOLDS = 5
T = TypeVar("T")


def features_of(rows: pa.Table | pa.RecordBatch) -> pa.Table:
    names = [name for name in rows.schema.names if name.startswith(FEATURE_PREFIX)]
    return rows.select(names).rename_columns([name.removeprefix(FEATURE_PREFIX) for name in names])


def with_distinct_features(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Finds each feature's distinct values once, for several models."""
    names = rows.schema.names
    return pa.record_batch([distinct(rows[n]) if n.startswith(FEATURE_PREFIX) else rows[n] for n in names], names)


def column(rows: pa.Table | pa.RecordBatch, name: str) -> Array:
    return np.asarray(rows[name].to_numpy(zero_copy_only=False))


def sample_of(rows: pa.Table, action: dict[str, Any]) -> Sample:
    return Sample(
        features=features_of(rows),
        treated=column(rows, "treated"),
        outcome=column(rows, "outcome"),
        probability=column(rows, "probability"),
        household=column(rows, "household_hash"),
        is_amount=action["is_amount"],
        randomised=not action["is_observational"],
    )


@dataclass(frozen=True)
class FoldModels:
    """One model for everybody, or one for each fold of households, fitted without that fold."""

    models: list[UpliftModel]

    def fold(self, rows: pa.Table | pa.RecordBatch) -> Array:
        return column(rows, "household_hash") % len(self.models)

    def predict(self, rows: pa.Table | pa.RecordBatch, candidates: bool = False) -> dict[str, Array]:
        fold = self.fold(rows)
        predictions: dict[str, Array] = {}
        for k in np.unique(fold):
            model, own = self.models[k], fold == k
            part = features_of(rows if own.all() else rows.filter(own))
            for name, values in (model.predict_candidates if candidates else model.predict)(part).items():
                predictions.setdefault(name, np.full(len(fold), np.nan))[own] = values
        return predictions

    def to_json(self) -> str:
        return f"[{','.join(model.to_json() for model in self.models)}]"

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls([UpliftModel.from_json(json.dumps(model)) for model in json.loads(text)])


def in_parallel(jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
    """Run fits side by side on one core each, which scales better than one fit on every core."""

    def on_one_core(job: Callable[[], T]) -> T:
        with threadpool_limits(1, user_api="openmp"):  # OpenMP's limit belongs to the thread that sets it
            return job()

    with threadpool_limits(1, user_api="blas"):
        parallel = Parallel(threads(), prefer="threads", return_as="generator", pre_dispatch="n_jobs", batch_size=1)
        yield from parallel(delayed(on_one_core)(job) for job in jobs)
