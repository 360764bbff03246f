"""A fitted uplift model, and its stored form."""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from nextbest.uplift.encoding import Encoding, encode
from nextbest.uplift.functions import Function, Rows
from nextbest.uplift.sample import Array

BATCH = 50_000  # rows at a time: few enough for the processor's cache, and enough for threads to share the work
KINDS = {kind.__name__: kind for kind in get_args(Function)}


class Result(NamedTuple):
    """A probability model's held-out log-loss, and the share of the built-in model's that it saves (95% interval)."""

    entrant: str
    log_loss: float
    gain: float
    gain_low: float
    gain_high: float
    shipped: bool


@dataclass(frozen=True)
class UpliftModel:
    """`importance` gives each feature's share of the variation in the outcome, and in the uplift."""

    encodings: list[Encoding]
    outputs: dict[str, Function]
    candidates: dict[str, Function]
    weights: dict[str, float]
    importance: dict[str, tuple[float, float]]
    contest: list[Result] = field(default_factory=list)

    def predict(self, features: pa.Table | pa.RecordBatch) -> dict[str, Array]:
        """`outcome_if_control`, `outcome_if_treated`, `uplift` and `uplift_sd`. A missing column counts as NULL."""
        return self._evaluate(self.outputs, features)

    def predict_candidates(self, features: pa.Table | pa.RecordBatch) -> dict[str, Array]:
        """The uplift by each candidate of the stack."""
        return self._evaluate(self.candidates, features)

    def _evaluate(self, functions: dict[str, Function], features: pa.Table | pa.RecordBatch) -> dict[str, Array]:
        bins = encode(self.encodings, features, features.num_rows)
        values = {name: np.empty(features.num_rows) for name in functions}
        for start in range(0, features.num_rows, BATCH):
            rows = Rows(bins[:, start : start + BATCH])
            for name, function in functions.items():
                values[name][start : start + BATCH] = rows(function)
        return values

    def to_json(self) -> str:
        """Functions are listed once each, after their parts, and are referred to by their place in the list."""
        places: dict[Function, int] = {}
        listed: list[dict[str, Any]] = []

        def place(function: Function) -> int:
            if function not in places:
                stored = {each.name: getattr(function, each.name) for each in fields(function)}
                if "parts" in stored:
                    stored["parts"] = [place(part) for part in stored["parts"]]
                places[function] = len(listed)
                listed.append({"kind": type(function).__name__} | stored)
            return places[function]

        model = {
            "encodings": [asdict(encoding) for encoding in self.encodings],
            "outputs": {name: place(function) for name, function in self.outputs.items()},
            "candidates": {name: place(function) for name, function in self.candidates.items()},
            "weights": self.weights,
            "importance": self.importance,
            "functions": listed,
        }
        if self.contest:
            model["contest"] = [result._asdict() for result in self.contest]
        return json.dumps(model, separators=(",", ":"), allow_nan=False)

    @staticmethod
    def from_json(text: str) -> "UpliftModel":
        model = json.loads(text)
        functions: list[Function] = []
        for stored in model["functions"]:
            if "parts" in stored:
                stored["parts"] = [functions[place] for place in stored["parts"]]
            functions.append(KINDS[stored.pop("kind")](**stored))
        return UpliftModel(
            [Encoding(**stored) for stored in model["encodings"]],
            {name: functions[place] for name, place in model["outputs"].items()},
            {name: functions[place] for name, place in model["candidates"].items()},
            model["weights"],
            {feature: (outcome, uplift) for feature, (outcome, uplift) in model["importance"].items()},
            [Result(**stored) for stored in model.get("contest", [])],
        )
