"""Prediction: stored models applied to a stream of feature rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from nextbest import engine
from nextbest.engine import Relation
from nextbest.nodes.samples import FoldModels, column, with_distinct_features

PREDICTIONS = dict.fromkeys(["outcome_if_control", "outcome_if_treated", "uplift", "uplift_sd"], pa.float64())
SCORES = pa.schema({"customer_id": pa.string(), "action_id": pa.string()} | PREDICTIONS)
HELD_OUT = pa.schema(
    {"row_id": pa.int64(), "scored_action_id": pa.string(), "candidate": pa.string(), "fold": pa.float64()}
    | PREDICTIONS
)


def score(models: Relation, features: Relation) -> Relation:
    """Every row by every action's model, or by its own action's alone where the rows name one."""
    by_action = {row["action_id"]: FoldModels.from_json(row["model"]) for row in engine.rows(models, "action_id")}

    def predict(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        batch = with_distinct_features(batch)
        for action_id, model in by_action.items():
            rows = batch.filter(column(batch, "action_id") == action_id) if "action_id" in batch.schema.names else batch
            if len(rows):
                yield _batch(SCORES, rows["customer_id"], [action_id], model.predict(rows))

    return engine.map_batches(features, predict, SCORES)


def score_held_out(fitted_models: Relation, held_out_set: Relation) -> Relation:
    """Held-out rows by their own action's model, its candidates and its rivals; some by every action's model."""
    fits = [
        _Fit(row["action_id"], row["purpose"], FoldModels.from_json(row["model"]))
        for row in engine.rows(fitted_models, "action_id, purpose")
        if row["purpose"] not in ("serve", "gate")
    ]
    return engine.map_batches(held_out_set, lambda batch: (b for fit in fits for b in fit.predict(batch)), HELD_OUT)


def score_gate(fitted_models: Relation, incumbent_models: Relation, gate_set: Relation) -> Relation:
    """The rows that neither has seen, by the challenger and by the incumbent."""
    challengers = [row for row in engine.rows(fitted_models, "action_id") if row["purpose"] == "gate"]
    incumbents = {row["action_id"]: row["model"] for row in engine.rows(incumbent_models)}
    models = [
        (row["action_id"], name, FoldModels.from_json(stored))
        for row in challengers
        for name, stored in (("challenger", row["model"]), ("incumbent", incumbents[row["action_id"]]))
    ]

    def predict(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        for action_id, name, model in models:
            if len(rows := batch.filter(column(batch, "action_id") == action_id)):
                yield _batch(HELD_OUT, rows["row_id"], [action_id, name], model.predict(rows))

    return engine.map_batches(gate_set, predict, HELD_OUT)


@dataclass(frozen=True)
class _Fit:
    action_id: str
    purpose: str
    model: FoldModels

    def predict(self, batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        own = column(batch, "action_id") == self.action_id
        if self.purpose == "evaluate" and len(rows := batch.filter(own | column(batch, "compares_policies"))):
            fold = {"fold": self.model.fold(rows).astype(float)}
            yield _batch(HELD_OUT, rows["row_id"], [self.action_id, "served"], self.model.predict(rows) | fold)
        if len(rows := batch.filter(own & column(batch, "compares_learners"))):
            if self.purpose == "evaluate":
                others = self.model.predict(rows, candidates=True)
            else:
                others = {self.purpose: self.model.predict(rows)["uplift"]}
            fold = {"fold": self.model.fold(rows).astype(float)}
            for name, uplift in others.items():
                yield _batch(HELD_OUT, rows["row_id"], [self.action_id, name], {"uplift": uplift} | fold)


def _batch(schema: pa.Schema, keys: pa.Array, labels: list[str], predictions: dict[str, Any]) -> pa.RecordBatch:
    # Rounded, so that the order of a floating-point sum cannot break a tie differently from one run to the next.
    numbers = [
        np.round(predictions.get(name, np.full(len(keys), np.nan)), 10) for name in schema.names[1 + len(labels) :]
    ]
    columns = [keys, *(pa.repeat(label, len(keys)) for label in labels)]
    return pa.record_batch([*columns, *(pa.array(values, from_pandas=True) for values in numbers)], schema=schema)
