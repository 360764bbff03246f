"""Measure causalml's meta-learners for benchmarks/accuracy.py. Run it with the Python of `make peers`.

Each runs on LightGBM, as it comes and tuned, and is given the true probability of treatment.
"""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import HERE, Scenario, score_experiments, score_simulated
from causalml.inference import meta
from lightgbm import LGBMRegressor

LEARNERS = {
    "S": meta.BaseSRegressor,
    "T": meta.BaseTRegressor,
    "X": meta.BaseXRegressor,
    "R": partial(meta.BaseRRegressor, random_state=0),
    "DR": meta.BaseDRRegressor,
}
SETTINGS = {
    "default": {},
    "tuned": {"n_estimators": 150, "num_leaves": 8, "learning_rate": 0.05, "min_child_samples": 200},
}


def matrices(scenario: Scenario) -> tuple[np.ndarray, np.ndarray]:
    """Categoricals one-hot, and NULL as a value below all others."""
    both = pd.get_dummies(pd.concat([scenario.features, scenario.new_customers])).astype(float)
    known, new = np.split(both.fillna(both.min() - 1).to_numpy(), [len(scenario.features)])
    return known, new


def estimate(scenario: Scenario, kind: str, setting: str) -> np.ndarray:
    known, new = matrices(scenario)
    learner = LEARNERS[kind](learner=LGBMRegressor(**SETTINGS[setting], n_jobs=1, verbose=-1))
    seeded = {"seed": 0} if kind == "DR" else {}
    learner.fit(X=known, treatment=scenario.treated, y=scenario.outcome, p=scenario.probability, **seeded)
    return learner.predict(X=new, p=np.full(len(new), scenario.probability.mean())).ravel()


if __name__ == "__main__":
    peers = {f"causalml {k} {s}": partial(estimate, kind=k, setting=s) for s in SETTINGS for k in LEARNERS}
    score_simulated(peers, HERE / "campaigns.py").to_csv(HERE / "peers.csv", index=False, float_format="%.5g")
    if public := os.environ.get("NEXTBEST_PUBLIC_DATA"):
        score_experiments(peers, Path(public)).to_csv(HERE / "peers_real.csv", index=False, float_format="%.5g")
