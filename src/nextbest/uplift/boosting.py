"""Regularised LightGBM, stopped early on folds of households."""

from typing import Any

import lightgbm as lgb
import numpy as np

from nextbest.uplift.functions import Sum, Trees, tree_input
from nextbest.uplift.sample import Array
from nextbest.uplift.training import FOLDS, Folded, Training, flat

# Row-wise histograms are twice as fast on these columns, but would depend on the number of threads.
LIGHTGBM = {
    "verbose": -1,
    "deterministic": True,
    "force_row_wise": True,
    "num_threads": 1,
    "feature_pre_filter": False,
    "bin_construct_sample_cnt": 3000,
    "enable_bundle": False,
    "lambda_l2": 30,
}
OUTCOME_TREES = {"num_leaves": 8, "learning_rate": 0.2, "min_data_in_leaf": 40}
EFFECT_TREES = {"num_leaves": 5, "learning_rate": 0.15, "min_data_in_leaf": 40}
MOST_TREES = 60


def boost(
    training: Training,
    target: Array,
    weight: Array,
    settings: dict[str, Any],
    *,
    patience: int = 4,
    arm: Array | None = None,
) -> Folded:
    """Weighted least squares on the rows of positive weight. Where `arm` is given, the trees take it as a column."""
    rows = weight > 0
    mean = float(np.average(target[rows], weights=weight[rows]))
    fold = training.fold[rows]
    if not training.can_learn(target, rows) or not np.bincount(fold, minlength=FOLDS).all():
        return flat(mean)
    settings = LIGHTGBM | settings
    settings["min_sum_hessian_in_leaf"] = rows.sum() / (12 * settings["num_leaves"])
    weight = weight[rows] / weight[rows].mean()
    spread = float(np.sqrt(np.mean(weight * (target[rows] - mean) ** 2)))
    data = lgb.Dataset(
        tree_input(training.bins.compress(rows, axis=1), None if arm is None else arm[rows]),
        (target[rows] - mean) / spread,
        weight=weight,
        params=settings,
    )
    folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(FOLDS)]
    stop = lgb.early_stopping(patience, verbose=False)
    fitted = lgb.cv(settings, data, MOST_TREES, folds, callbacks=[stop], return_cvbooster=True)["cvbooster"]
    assert isinstance(fitted, lgb.CVBooster)
    best = fitted.best_iteration
    texts = [booster.model_to_string(best) for booster in fitted.boosters]
    texts.append(lgb.train(settings, data, best + best // 5).model_to_string())  # More rows bear more trees.
    # What follows the trees only records the settings.
    return [Sum([Trees("".join(text.partition("end of trees\n")[:2]))], [spread], mean) for text in texts]
