"""The quick ways of evaluating a stored model give what the plain ways do."""

import lightgbm as lgb
import numpy as np
import pyarrow as pa
import pytest

from nextbest.uplift.encoding import BINS, Encoding, distinct, encode
from nextbest.uplift.functions import Rows, Tables, Trees, tree_input

BINNED = np.random.default_rng(0).integers(BINS, size=(4, 3000), dtype=np.uint8)


@pytest.mark.parametrize(("leaves", "noise"), [(2, 1), (8, 1), (31, 1), (8, 0)])
def test_trees_predict_as_lightgbm_does(leaves, noise):
    rng = np.random.default_rng(1)
    arm = rng.integers(2, size=3000)
    target = noise * (np.sin(BINNED[0] / 5) * arm + 3 * (BINNED[2] == 0) + rng.normal(size=3000)) + 0.5
    booster = lgb.train({"num_leaves": leaves, "verbose": -1}, lgb.Dataset(tree_input(BINNED, arm), target), 30)
    text = "".join(booster.model_to_string().partition("end of trees\n")[:2])
    for given in (0, 1):
        np.testing.assert_allclose(Rows(BINNED)(Trees(text, given)), booster.predict(tree_input(BINNED, given)))


def test_tables_are_a_sum_of_products():
    rng = np.random.default_rng(2)
    columns = [[2], [0], [2, 0], [0, 2], [3, 1, 0], [1], [3, 2]]
    terms = [[(column, rng.normal(size=rng.integers(2, BINS)).tolist()) for column in term] for term in columns]
    expected = [
        0.5 + sum(np.prod([values[min(row[column], len(values) - 1)] for column, values in term]) for term in terms)
        for row in BINNED.T[:200]
    ]
    np.testing.assert_allclose(Rows(BINNED[:, :200])(Tables(0.5, terms)), expected)


def test_features_are_binned_alike_whether_or_not_their_distinct_values_were_found_first():
    encodings = [Encoding("spend", [0.0, 10.0]), Encoding("tier", [0.0], [None], [1.0]), Encoding("gone", [0.0])]
    features = {"spend": pa.array([None, 11, float("nan"), 0, 11]), "tier": pa.array(["a", None, "a", "b", None])}
    for columns in (features, {name: distinct(column) for name, column in features.items()}):
        assert encode(encodings, pa.table(columns), 5).tolist() == [[0, 3, 0, 1, 3], [1, 2, 1, 1, 2], [0] * 5]
