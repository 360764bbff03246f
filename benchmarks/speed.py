"""The dbt project beside the usual pipeline, on the simulated retailer: a run with retraining, then the next day's.

python benchmarks/speed.py FOLDER [--customers N] [--alone]

The baseline needs `make peers`.
"""

import argparse
from datetime import timedelta
from pathlib import Path

import duckdb
from timing import FIRST_DAY, measured, scheduled, simulate
from workspace import ROOT, Workspace


def uplift_error(scores, truth):
    """The root mean squared error of uplift among eligible customers, for each action."""
    return duckdb.sql(f"""
        select action_id, sqrt(avg(power(scores.uplift - truth.uplift, 2))) as error
        from '{scores}' as scores join '{truth}/effects/*.parquet' as truth using (customer_id, action_id)
        where eligible group by all order by all
    """).df().set_index("action_id").error  # fmt: skip


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--customers", type=int, default=1_000_000)
    parser.add_argument("--alone", action="store_true", help="leave out the baseline")
    given = parser.parse_args()
    folder = given.folder.resolve()
    if not (retailer := folder / "retailer").exists():
        print("simulate:", simulate(retailer, given.customers), flush=True)
    workspace, theirs = Workspace(folder / "nextbest", input_dir=retailer), folder / "baseline"
    workspace.start_afresh()
    for name, day, flags in (("retraining", FIRST_DAY, ["--retrain"]), ("daily", FIRST_DAY + timedelta(1), [])):
        ours = scheduled(workspace, day, "build")
        print(f"{name}: nextbest {ours}", flush=True)
        if given.alone:
            continue
        arguments = [ROOT / ".venv/peers/bin/python", "-m", "baseline", retailer, str(day), theirs, *flags]
        usual = measured(arguments, cwd=Path(__file__).parent)
        speed, memory = usual.seconds / ours.seconds, ours.gigabytes / usual.gigabytes
        print(f"{name}: baseline {usual}; our speed {speed:.2f}, our memory {memory:.2f}", flush=True)
        if flags:
            ratio = uplift_error(workspace.output / "tables/customer_scores.parquet", retailer / "truth")
            ratio /= uplift_error(theirs / "scores.parquet", retailer / "truth")
            print("uplift error over the baseline's:", ratio.round(2).to_dict(), flush=True)


if __name__ == "__main__":
    main()
