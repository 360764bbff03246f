"""Time the stack and the causal forest beside EconML's CausalForestDML. Run it with the Python of `make peers`.

    OMP_NUM_THREADS=1 python benchmarks/forest_speed.py [--rows 60000] [--scenario corners] [--scenarios FOLDER]

Times are CPU seconds for one fit, nuisance models included, with everything on one thread.
"""

import argparse
import runpy
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import HERE, NEW_CUSTOMERS, Scenario, errors, markdown, sample, table
from econml.dml import CausalForestDML
from lightgbm import LGBMClassifier, LGBMRegressor
from peers import SETTINGS

from nextbest.uplift import fit

Predictor = Callable[[], np.ndarray]


def ours(scenario: Scenario, learner: str) -> Predictor:
    model = fit(sample(scenario), learner)
    return lambda: model.predict(table(scenario.new_customers))["uplift"]


def econml(scenario: Scenario) -> Predictor:
    """Its default number of trees, with leaves of 200 and tuned LightGBM for the nuisances."""
    # Numbered levels are quicker for its trees than a column for each level.
    both = pd.concat([scenario.features, scenario.new_customers])
    both = both.assign(**{name: both[name].factorize()[0] for name in both.select_dtypes(exclude="number")})
    known, new = np.split(both.fillna(both.min() - 1).to_numpy(float), [len(scenario.features)])
    settings = SETTINGS["tuned"] | {"n_jobs": 1, "verbose": -1}
    forest = CausalForestDML(
        model_y=LGBMRegressor(**settings),
        model_t=LGBMClassifier(**settings),
        discrete_treatment=True,
        min_samples_leaf=200,
        n_jobs=1,
        random_state=0,
    )
    forest.fit(scenario.outcome, scenario.treated, X=known)
    return lambda: forest.effect(new)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=60_000)
    parser.add_argument("--scenario", default="corners")
    parser.add_argument("--scenarios", type=Path, help="a folder with another scenarios.py")
    arguments = parser.parse_args()
    module = runpy.run_path(str(arguments.scenarios / "scenarios.py" if arguments.scenarios else HERE / "campaigns.py"))
    features, treated, outcome, _, probability = module["draw"](arguments.scenario, arguments.rows, 1)
    new, _, _, truth, _ = module["draw"](arguments.scenario, NEW_CUSTOMERS, 1001)
    scenario = Scenario(
        features, treated, outcome, probability, arguments.scenario not in module["NOT_RANDOMISED"], new
    )
    fitters = {"EconML": econml} | {name: partial(ours, learner=name) for name in ("stack", "causal_forest")}
    results = {}
    for name, fitter in fitters.items():
        start = time.process_time()
        predict = fitter(scenario)
        results[name] = time.process_time() - start, errors(predict(), truth)[0]
    report = pd.DataFrame(results, index=["CPU seconds", "RMSE"]).T.rename_axis("Learner")
    report["Times faster"] = report["CPU seconds"]["EconML"] / report["CPU seconds"]
    print(markdown(report, 4))


if __name__ == "__main__":
    main()
