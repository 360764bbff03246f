"""A first and a daily build on inputs of unusual shape, beside a plain one: 100,000 customers and one action.

The flat experiments have no customers' tables, and so only a first build.

python benchmarks/odd_shapes.py FOLDER [SHAPE ...]
"""

import shutil
import sys
from datetime import timedelta
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from timing import FIRST_DAY, scheduled, simulate
from workspace import Workspace

EXTRAS = [f"extra{i}" for i in range(300)]
ONE_ACTION = {
    name: f"from {name} where action_id = 'brand_newsletter'"
    for name in ("actions", "assignments", "conversions", "stock")
}
MILLION = "(select * from {} where customer_id is not null order by all limit 1), range(1000000) as n(i)"
# Each shape's settings, and the queries that replace some of the plain tables.
SHAPES = {
    "plain": ({}, {}),
    "30_actions": (
        {},
        {
            "actions": "select * replace ('offer_' || i as action_id) from actions, range(30) as n(i)",
            "assignments": """select * exclude (i) replace ('offer_' || i as action_id)
                from assignments, range(30) as n(i) where hash(customer_id, i) % 5 = 0""",
        },
    ),
    "100_actions": (
        {},
        {
            "actions": "select * replace ('offer_' || i as action_id) from actions, range(100) as n(i)",
            "assignments": """select * exclude (i) replace ('offer_' || i as action_id)
                from assignments, range(100) as n(i) where hash(customer_id, i) % 20 = 0""",
        },
    ),
    "300_features": (
        {"static_features": EXTRAS},
        {
            "customers": "select *, "
            + ", ".join(f"hash(customer_id, '{name}') % 10000 / 100 as {name}" for name in EXTRAS)
            + " from customers"
        },
    ),
    "busy_customer": (
        {},
        {
            "events": f"""from events union all select * exclude (i)
                replace ('00000001' as customer_id, date '{FIRST_DAY}' - to_seconds(i + 1) as occurred_at)
                from {MILLION.format("events")}""",
            "orders": f"""from orders union all select * exclude (i) replace (
                '00000001' as customer_id, 'x' || i as order_id, date '{FIRST_DAY}' - to_minutes(i + 1) as ordered_at)
                from {MILLION.format("orders")}""",
        },
    ),
    "100000_values": (
        {"static_features": ["street"]},
        {
            "customers": "select *, 'street ' || customer_id as street from customers",
            "orders": """select * replace (
                if(category = 'accessories', category, 'product ' || hash(order_id, line_id) % 100000) as category
                ) from orders""",
        },
    ),
}
# Flat experiments with two few-valued features: the rows of the control, and of each other arm.
EXPERIMENTS = {
    "four_arms": (191_243, [38_218, 38_204, 38_201]),
    "most_training_rows": (262_500, [37_500] * 7),  # with the shared control, 300,000 for each of seven actions
}


def experiment(folder, controls, treated):
    random = np.random.default_rng(0)
    arm = random.permutation(np.repeat(range(1 + len(treated)), [controls, *treated]))
    keen, people = random.random(len(arm)) < 0.4, random.integers(1, 7, len(arm))
    bought = random.random(len(arm)) < 0.24 + 0.15 * keen + 0.02 * arm
    settings = {"path": "test.csv", "treatment": "arm", "control": "0", "outcome": "bought"}
    workspace = Workspace(folder, experiment=settings)
    workspace.start_afresh()
    pd.DataFrame({"arm": arm, "keen": keen, "people": people, "bought": bought}).to_csv(
        folder / "test.csv", index=False
    )
    return workspace


def rewritten(source, target, queries):
    """The tables of one folder in another, each as one file, with these queries in place of some."""
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    tables = {path.stem: path / "*.parquet" if path.is_dir() else path for path in source.glob("[!.]*")}
    tables.pop("truth", None)
    with duckdb.connect() as connection:
        for name, path in tables.items():
            connection.read_parquet(str(path)).create_view(name)
        for name in tables:
            connection.sql(queries.get(name, f"from {name}")).write_parquet(str(target / f"{name}.parquet"))
    return target


def main(folder, *shapes):
    folder = Path(folder).resolve()
    if not (retailer := folder / "retailer").exists():
        simulate(retailer, 100_000)
    plain = rewritten(retailer, folder / "one_action", ONE_ACTION)
    for shape in shapes or [*SHAPES, *EXPERIMENTS]:
        if shape in EXPERIMENTS:
            first = scheduled(experiment(folder / shape, *EXPERIMENTS[shape]), FIRST_DAY, "build")
            print(shape, first, sep=" | ", flush=True)
            continue
        settings, queries = SHAPES[shape]
        workspace = Workspace(folder / shape, input_dir=rewritten(plain, folder / shape / "input", queries), **settings)
        workspace.start_afresh()
        first, daily = (scheduled(workspace, FIRST_DAY + timedelta(days), "build") for days in (0, 1))
        print(shape, first, daily, sep=" | ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
