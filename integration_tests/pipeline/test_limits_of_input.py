"""Input past a stated limit gets a quick, plain refusal; input below it runs in the default memory."""

import gzip
import shutil
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from timing import NEXTBEST
from workspace import Workspace

LARGEST_AMOUNT = 999_999_999_999
BLOCK_BYTES = 2**18  # DuckDB's
ACTION = {"channel": "email", "window_days": 14, "margin": 10, "contact_cost": 0.1, "cooldown_days": 0}
# A child's peak memory starts from its parent's, so a fresh, small process starts the command.
PEAK_KILOBYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def assert_plain(log):
    assert not [words for words in ("Traceback", "IO Error", "Conversion Error", "Corrupt") if words in log], log


def actions(n):
    return pd.DataFrame({"action_id": [f"offer_{i}" for i in range(n)], **ACTION})


def with_long_line(header, quote):
    """A gzip file whose row 501 has 500 MB in one field. Pieces compressed apart read as one."""
    above = f"{header}\n" + "a,2024-03-04,1,x\n" * 500 + f"a,2024-03-04,1,{quote}"
    return gzip.compress(above.encode()) + gzip.compress(b"x" * 10**6) * 500 + gzip.compress(f"{quote}\n".encode())


def test_a_tenth_of_a_large_experiment_is_judged_in_a_tenth_of_the_default_memory(tmp_path, monkeypatch):
    monkeypatch.setenv("NEXTBEST_MEMORY", "200MB")
    random, n = np.random.default_rng(0), 30_000
    rows = pd.DataFrame({"arm": random.choice(["none"] * 5 + ["a", "b", "c"], n), "keen": random.integers(2, size=n)})
    rows["people"] = random.integers(1, 5, n)
    rows["bought"] = random.random(n) < 0.2 + 0.1 * rows.keen * (rows.arm != "none")
    rows.to_csv(tmp_path / "test.csv", index=False)
    experiment = {"path": "test.csv", "treatment": "arm", "control": "none", "outcome": "bought"}
    workspace = Workspace(tmp_path, experiment=experiment, learner="t_learner")
    workspace.build("--select", "+ranking_estimates", "--exclude-resource-type", "test")

    # Contacting everybody gains the difference between the arms.
    gains = workspace.sql(
        "select estimate from ranking_estimates where metric = 'gain' and bin = 10 order by action_id"
    ).estimate
    rates = rows.groupby("arm").bought.mean()
    assert gains.tolist() == pytest.approx((rates[["a", "b", "c"]] - rates["none"]).tolist(), abs=0.005)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """One customer has 200 orders of the largest amount allowed. Each table has a number past its limit."""
    workspace = Workspace(tmp_path_factory.mktemp("limits"), input_dir="export", as_of="2026-06-15")
    (export := workspace.folder / "export").mkdir()
    day, amounts = "2026-06-10", [LARGEST_AMOUNT] * 200 + [0.01, 1e14, -1e40]
    tables = {
        "orders": pd.DataFrame({"customer_id": "a", "ordered_at": day, "amount": amounts}),
        "actions": actions(100),
        "conversions": pd.DataFrame(
            {"customer_id": "a", "action_id": "offer_1", "converted_at": day, "amount": [5] * 9 + [1e14]}
        ),
        "local_conditions": pd.DataFrame({"site_id": range(10), "observed_at": day, "rainfall": [5] * 9 + [1e9]}),
    }
    for name, table in tables.items():
        table.to_csv(export / f"{name}.csv", index=False)
    workspace.build("--select", "+revenue_reconciliation", "--exclude-resource-type", "test")
    return workspace


@pytest.fixture
def workspace(shop, tmp_path):
    """The shop, put back as it was after the test. In a copy at another path, dbt would parse the project again."""
    shutil.copytree(shop.folder, tmp_path / "saved")
    yield shop
    shutil.rmtree(shop.folder)
    shutil.move(tmp_path / "saved", shop.folder)


def test_numbers_past_their_limits_are_rejected_and_revenue_still_reconciles(shop):
    rejected = shop.sql("select table_name, row_location, reason from rejected_rows order by all")
    money = "amount is too large: its size must be below 1,000,000,000,000"
    assert rejected.to_numpy().tolist() == [
        ["conversions", "line 11", money],
        ["local_conditions", "line 11", "rainfall is too large: its size must be below 10,000,000"],
        ["orders", "line 203", money],
        ["orders", "line 204", money],
    ]
    revenue = shop.sql("select cast(amount_kept as varchar) as kept, message from revenue_reconciliation").iloc[0]
    assert Decimal(revenue.kept) == 200 * LARGEST_AMOUNT + Decimal("0.01")
    assert pd.isna(revenue.message)


def test_too_many_actions_and_very_long_lines_are_refused_in_little_memory(workspace):
    shutil.rmtree(export := workspace.folder / "export")
    export.mkdir()
    actions(5000).to_parquet(export / "actions.parquet")
    (export / "orders.csv.gz").write_bytes(with_long_line("customer_id,ordered_at,amount,note", ""))
    (export / "events.csv.gz").write_bytes(with_long_line("customer_id,occurred_at,event,note", '"'))

    command = workspace.command("build", "--select", "+input_manifest")
    log = subprocess.run(**command | {"args": [sys.executable, "-c", PEAK_KILOBYTES, *command["args"]]}).stdout

    assert "actions.parquet has 5,000 rows, and the limit is 100 actions" in log
    assert "orders.csv.gz has a row longer than the limit of 1 MB" in log
    assert "events.csv.gz has a row longer than the limit of 1 MB" in log
    assert_plain(log)
    assert int(log.split()[-1]) < 700_000


def test_an_action_with_a_number_past_its_limit_stops_the_run(workspace):
    table = actions(3)
    table.loc[0, "window_days"], table.loc[1, "cooldown_days"], table.loc[2, "margin"] = 2**31 - 1, 10**9, -(10**15)
    table.to_csv(workspace.folder / "export/actions.csv", index=False)
    run = workspace.attempt("run", "--select", "+current_customers")
    assert "actions.csv: 3 of 3 rows cannot be used (line 2: window_days is too large" in run.log
    assert_plain(run.log)


def erase(workspace):
    return subprocess.run([NEXTBEST, "erase", "b", "--database", workspace.database], capture_output=True, text=True)


def assert_refused_as_damaged(workspace, damaged, *dbt_command):
    workspace.database.write_bytes(damaged)
    run, erasure = workspace.attempt(*dbt_command), erase(workspace)
    for code, log in ((run.code, run.log), (erasure.returncode, erasure.stderr)):
        assert code != 0
        assert f"{workspace.database} is damaged" in log
        assert "Restore it from a backup, and do not send any list" in log
        assert_plain(log)
    assert workspace.database.read_bytes() == damaged


def test_a_truncated_database_is_refused_and_left_as_it_was(workspace):
    whole = workspace.database.read_bytes()
    assert_refused_as_damaged(workspace, whole[:-BLOCK_BYTES], "build")
    # `dbt debug` connects as a build does, and is quicker.
    assert_refused_as_damaged(workspace, whole[: len(whole) // 2], "debug", "--connection")
    assert_refused_as_damaged(workspace, b"", "debug", "--connection")


def test_a_changed_byte_in_the_history_is_found_before_the_run_starts(workspace):
    assert erase(workspace).returncode == 0
    digest = workspace.sql("select customer_digest from main_state.erasure_log").customer_digest[0].encode()
    whole = workspace.database.read_bytes()
    assert digest in whole
    assert_refused_as_damaged(workspace, whole.replace(digest, digest[::-1], 1), "debug", "--connection")
