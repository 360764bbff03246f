"""State that format 1 wrote must stay readable. benchmarks/state_fixture.py made the fixture."""

import json
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import yaml
from workspace import ROOT

from nextbest import UserError
from nextbest.erasure import erase
from nextbest.nodes import scoring

FIXTURE = Path(__file__).with_name("format_1")
TYPES = json.loads((FIXTURE / "types.json").read_text())
STATE = [name.removeprefix("state/") for name in TYPES if name.startswith("state/")]


def stored(name):
    options = "auto_detect = false, header = true, allow_quoted_nulls = false"
    return f"read_csv('{FIXTURE / name}.csv', columns = {TYPES[name]}, {options})"


def with_format_1(shop):
    tables = (f"create table main_state.{name} as from {stored(f'state/{name}')};" for name in STATE)
    shop.sql(f"drop schema main_state cascade; create schema main_state; {' '.join(tables)}")
    shop.sql("drop table given_vars")  # the tables of the last run are not format 1's
    return shop


@pytest.fixture(scope="module")
def opened(built_shop, tmp_path_factory):
    """A database whose state is the fixture's, after a run of today's dbt project has opened it."""
    shop = with_format_1(built_shop.copy(tmp_path_factory.mktemp("format_1")))
    shop.dbt("run", "--select", "given_vars decisions list_revisions past_lists")
    return shop


def test_every_table_and_column_that_is_declared_today_is_there_with_its_type_and_rows(opened):
    [source] = yaml.safe_load((ROOT / "models/state.yml").read_text())["sources"]
    assert {table["name"] for table in source["tables"]} > set(STATE)
    for table in source["tables"]:
        found = opened.sql(f"describe main_state.{table['name']}")
        declared = [[column["name"], str(duckdb.sqltype(column["data_type"]))] for column in table["columns"]]
        assert found[["column_name", "column_type"]].to_numpy().tolist() == declared
    for name in STATE:
        assert len(opened.table(f"main_state.{name}")) == len(opened.table(stored(f"state/{name}"))) > 0


def test_the_stored_list_is_reproduced(opened):
    pd.testing.assert_frame_equal(
        opened.table("past_lists where customer_id is not null order by all"),
        opened.table(f"{stored('contact_list')} order by all"),
    )


def test_the_stored_models_make_their_recorded_predictions(opened):
    with duckdb.connect(opened.database) as connection:
        models, features = connection.table("main_state.model_registry"), connection.sql(f"from {stored('features')}")
        served = scoring.score(models, features).read_pandas()
    recorded = opened.table(f"{stored('predictions')} order by all")
    assert recorded.groupby("action_id").outcome_if_control.nunique().min() > 1
    pd.testing.assert_frame_equal(
        served.sort_values(["customer_id", "action_id"], ignore_index=True), recorded, rtol=1e-7, atol=1e-9
    )


def test_an_upgrade_that_fails_at_its_last_step_changes_nothing(built_shop, tmp_path):
    shop = with_format_1(built_shop.copy(tmp_path))
    upgrade = shop.project_file("macros/state/upgrade.sql")
    upgrade.write_text(upgrade.read_text().replace("'2 as format_version'", "'no_such_column'"))
    layout = "duckdb_columns() where schema_name = 'main_state'"
    before = shop.sql(f"select table_name, column_name from {layout} order by all")
    assert "no_such_column" in shop.attempt("run", "--select", "given_vars").log
    assert shop.sql(f"select table_name, column_name from {layout} order by all").equals(before)


def test_new_state_is_stamped(built_shop):
    assert built_shop.table("main_state.state_format").format_version.tolist() == [2]


def test_a_newer_format_stops_a_build_and_an_erasure_before_any_write(opened):
    opened.sql("update main_state.state_format set format_version = 3; drop table given_vars")
    opened.sql("alter table main_state.month_log rename to aside")
    run = opened.attempt("build")
    with pytest.raises(UserError, match="has format 3"):
        erase(opened.database, ["anybody"])
    assert opened.table("duckdb_tables() where table_name in ('month_log', 'given_vars')").empty
    opened.sql("alter table main_state.aside rename to month_log")
    assert run.code != 0
    assert "the stored state has format 3, and this release of nextbest reads up to format 2" in run.log
    assert "Traceback" not in run.log
