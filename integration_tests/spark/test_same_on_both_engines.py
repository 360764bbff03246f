"""The project on Spark, beside the same runs on DuckDB. `make test-spark` runs these; `make test` does not.

A Spark build takes minutes, so each stage is run once, on both engines, and carries on from the one before.
"""

import io
import shutil
from dataclasses import dataclass

import pandas as pd
import pytest
from spark_workspace import SparkWorkspace, assert_same_rows, read_parquet
from workspace import Workspace

pytestmark = pytest.mark.spark

FIRST_DAY, SECOND_DAY = "2026-06-15", "2026-06-16"
# The second day has a budget that binds, and more options than the allocator may hold in memory.
SECOND = {"as_of": SECOND_DAY, "budget": 150, "max_allocation_options": 200}
HISTORY = [
    "decision_log",
    "policy_log",
    "model_registry",
    "estimate_log",
    "drift_baselines",
    "monitor_log",
    "month_log",
]


@dataclass
class Snapshot:
    """What a workspace has published and logged."""

    csv: bytes
    tables: dict
    history: dict

    @classmethod
    def of(cls, workspace):
        return cls(
            (workspace.output / "contact_list.csv").read_bytes(),
            {path.stem: read_parquet(path) for path in (workspace.output / "tables").glob("[!.]*.parquet")},
            {name: workspace.table(f"main_demo_state.{name}") for name in HISTORY},
        )

    @property
    def list(self):
        return pd.read_csv(io.BytesIO(self.csv), dtype={"customer_id": str, "household_id": str})


def assert_same(expected, actual):
    assert expected.tables.keys() == actual.tables.keys()
    for name, rows in expected.tables.items():
        assert_same_rows(rows, actual.tables[name], name)
    for name, rows in expected.history.items():
        assert_same_rows(rows, actual.history[name], name)
    pd.testing.assert_frame_equal(expected.list, actual.list, rtol=1e-7, atol=1e-7)


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    return [kind(tmp_path_factory.mktemp(kind.__name__), demo_customers=2000) for kind in (Workspace, SparkWorkspace)]


@pytest.fixture(scope="module")
def first_day(engines):
    for workspace in engines:
        workspace.dbt("build", as_of=FIRST_DAY)
    return list(map(Snapshot.of, engines))


@pytest.fixture(scope="module")
def second_day(engines, first_day):
    for workspace in engines:
        workspace.dbt("run", "--select", "+published_list", **SECOND)
    return list(map(Snapshot.of, engines))


def test_features_scores_evidence_history_and_the_list_are_the_same(first_day):
    duckdb, spark = first_day
    assert_same(duckdb, spark)
    assert len(spark.tables["customer_features"]) > 1000
    assert "ranks" in set(spark.tables["action_evidence"].verdict)
    assert spark.tables["customer_scores"].uplift.nunique() > 100
    assert len(spark.list) > 100


def test_the_second_day_is_the_same_and_only_adds_to_history(first_day, second_day):
    assert_same(*second_day)
    before, after = first_day[1].history, second_day[1].history
    log = after["decision_log"]
    assert_same_rows(before["decision_log"], log[log.as_of == FIRST_DAY], "decision_log")
    assert_same_rows(before["model_registry"], after["model_registry"], "model_registry")
    assert set(second_day[1].list.as_of) == {SECOND_DAY}


def test_an_allocation_past_the_cap_is_the_same(engines, second_day):
    duckdb, spark = (workspace.table("household_turns") for workspace in engines)
    assert_same_rows(duckdb, spark, "household_turns")
    assert spark.is_chosen.any()
    assert spark.is_close_call.any()
    assert engines[1].table("sampled_prices").price.any()


def test_a_forbidden_message_is_found_and_stops_the_model_that_logs(engines, second_day):
    duckdb, spark = engines
    customer = duckdb.table("candidates where excluded_because = 'suppressed' order by all").iloc[0]
    model = spark.project_file("models/policy/list_violations.sql")
    planted = f"(select '{customer.customer_id}' as customer_id, '{customer.channel}' as channel)"
    model.write_text(model.read_text().replace("ref('proposed_list')", f'"{planted}"'))
    # Under `dbt run` no test stands in the way: only the guard does.
    run = spark.attempt("run", "--select", "list_violations", "publish_audit", "recorded_history", **SECOND)
    shutil.rmtree(spark.folder / "project")
    assert run.failed() == ["recorded_history"]
    assert "1 messages on the list break the suppression rule" in run.log


def test_format_1_is_upgraded_and_a_day_can_be_voided(engines, second_day):
    spark = engines[1]
    spark.project_file("macros/back_to_format_1.sql").write_text("""
        {% macro back_to_format_1() %}
            {% for sql in [
                'create table STATE.old as select * except (run_number) from STATE.monitor_log',
                'drop table STATE.monitor_log',
                'alter table STATE.old rename to STATE.monitor_log',
                'drop table STATE.bar_log',
                "insert into STATE.household_log values ('Jo@Example.test', 'H1')",
                'insert overwrite STATE.state_format select 1',
            ] %}{% do run_query(sql | replace('STATE', 'nextbest_demo_state')) %}{% endfor %}
            {% do void('2026-06-16', 'ops', 'a trial') %}
        {% endmacro %}""")
    spark.dbt("run-operation", "back_to_format_1", **SECOND)
    assert spark.table("main_demo_state.state_format").format_version.tolist() == [2]
    assert ["jo@example.test", "H1"] in spark.table("main_demo_state.household_log").to_numpy().tolist()
    assert len(spark.table("main_demo_state.monitor_log")) == len(second_day[1].history["monitor_log"])
    assert set(spark.table("main_demo_state.bar_log").kind) >= {"suppression", "withdrawal"}
    assert spark.table("main_demo_state.control_log").event.tolist() == ["void"]


def test_a_relation_is_typed_by_the_same_rules_as_a_file(tmp_path):
    settings = {"as_of": FIRST_DAY, "inputs": {"orders": "ref('till')"}, "timezone": "Europe/London"}
    spark = SparkWorkspace(tmp_path, **settings)
    spark.project_file("models/till.sql").write_text("""
        select * from (values
            ('00123', timestamp '2026-06-01 23:30:00', '£1,200.50', {{ text_literal("Men's \\\\ ${x}") }}),
            (' 12E3 ', timestamp '2026-01-01 23:30:00', '(5.00)', null),
            ('7', timestamp '2026-06-02 09:00:00', 'n/k', null)
        ) as till (CustomerID, ordered_at, amount, category)
    """)
    spark.build("--select", "+staged_orders", "rejected_rows", "--indirect-selection", "empty")
    orders = spark.table("staged_orders").sort_values("customer_id")
    assert list(orders.customer_id) == ["00123", "12E3"]
    assert list(orders.amount) == [1200.5, -5]
    assert list(orders.ordered_on.astype(str)) == ["2026-06-02", "2026-01-01"]
    assert orders.category.iloc[0] == "men's \\ ${x}"
    assert list(spark.table("rejected_rows").reason) == ["amount is not a number: n/k"]
