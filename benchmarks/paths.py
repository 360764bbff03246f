"""Everything else that a user runs, on the retailer and the database that speed.py left in FOLDER.

python benchmarks/paths.py FOLDER [PATH ...]
"""

import os
import shutil
import sys
from datetime import timedelta
from pathlib import Path

import duckdb
from timing import FIRST_DAY, NEXTBEST, measured, scheduled
from workspace import Workspace

BUILT, NEXT_DAY = FIRST_DAY + timedelta(1), FIRST_DAY + timedelta(2)


def next_day(workspace):
    return scheduled(workspace, NEXT_DAY, "build")


def from_csv(workspace):
    """The next day's build, with every large table as a CSV file."""
    files = {}
    for table in workspace.settings["input_dir"].iterdir():
        if table.is_dir() and table.name != "truth":
            files[table.name] = workspace.folder / f"{table.name}.csv"
            duckdb.read_parquet(f"{table}/*.parquet").write_csv(str(files[table.name]))
    workspace.settings |= {"inputs": files, "ignore": list(files)}
    scheduled(workspace, NEXT_DAY, "parse")
    return f"{next_day(workspace)} on {sum(file.stat().st_size for file in files.values()) / 2**30:.2f} GB of CSV"


def with_history(days):
    """The next day's build after so many days, on each of which a thirtieth of the first day's decisions were made."""

    def build(workspace):
        log = workspace.sql("select state_schema from run_settings").state_schema[0] + ".decision_log"
        workspace.sql(f"""
            insert into {log}
            select * exclude (ago) replace (
                decision_id || ago as decision_id, as_of - ago::int as as_of, 'earlier' as model_version
            )
            from {log} join range(1, {days} - 2) as days(ago) on hash(household_id) % 30 = ago % 30
            where as_of = '{FIRST_DAY}' order by as_of
        """)
        scheduled(workspace, BUILT, "build")  # measures the months that a real history would have measured already
        return f"{next_day(workspace)} with {workspace.sql(f'select count(*) as n from {log}').n[0]:,} decisions"

    return build


def erase(workspace):
    customer = workspace.sql("select min(customer_id) as id from decisions").id[0]
    return measured([NEXTBEST, "erase", customer, "--database", workspace.database])


def hillstrom(workspace):
    path = Path(os.environ["NEXTBEST_PUBLIC_DATA"]) / "hillstrom.csv"
    experiment = {"path": path, "treatment": "segment", "control": "No E-Mail", "outcome": "visit"}
    workspace = Workspace(workspace.folder / "hillstrom", experiment=experiment | {"exclude": ["conversion", "spend"]})
    build = scheduled(workspace, BUILT, "build")
    parse = min(scheduled(workspace, BUILT, "parse").seconds for _ in range(3))
    return f"{build}, which is {build.seconds / parse:.1f} times a no-op parse of {parse:.1f} s"


PATHS = {
    "init": lambda own: measured([NEXTBEST, "init", own.folder / "new", "--input-dir", own.settings["input_dir"]]),
    "test": lambda own: scheduled(own, BUILT, "test"),
    "report": lambda own: scheduled(own, BUILT, "build", "--select", "path:models/report"),
    "customer_value": lambda own: scheduled(own, BUILT, "build", "--select", "+customer_value"),
    "list_alone": lambda own: scheduled(own, NEXT_DAY, "build", "--select", "+published_list"),
    "erase": erase,
    "csv": from_csv,
    "day_30": with_history(30),
    "day_365": with_history(365),
    "hillstrom": hillstrom,
}


def main(folder, *names):
    folder = Path(folder).resolve()
    built = Workspace(folder / "nextbest", input_dir=folder / "retailer")
    for name in names or PATHS:
        workspace = built.copy(folder / "scratch")
        scheduled(workspace, BUILT, "parse")
        print(name, PATHS[name](workspace), sep=" | ", flush=True)
        shutil.rmtree(workspace.folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
