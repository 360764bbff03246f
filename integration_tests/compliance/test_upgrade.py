"""A project that the first release built carries on. That release is taken from git, and runs the next day too."""

import io
import json
import subprocess
import tarfile
from datetime import date
from types import SimpleNamespace

import duckdb
import pandas as pd
import pytest
from workspace import ROOT, Workspace

from nextbest.cli import main
from nextbest.simulator import simulate

RELEASE = "7252eed"
FIRST_DAY, NEXT_DAY = date(2026, 6, 15), date(2026, 6, 16)
ACTIONS = "action_id in ('bike_service', 'app_push')"
TO_THE_LIST = ("--select", "+published_list")


class Released(Workspace):
    run = staticmethod(subprocess.run)

    def command(self, *arguments, **settings):
        command = super().command(*arguments, **settings)
        return command | {"env": command["env"] | {"PYTHONPATH": str(self.folder / "project/src")}}


def rewrite(path, select):
    duckdb.sql(select.format(f"'{path}'")).write_parquet(f"{path}.new")
    path.with_name(f"{path.name}.new").replace(path)


def export(folder):
    """Two actions of the simulated retailer. The ids are e-mail addresses with capitals, and some have no household."""
    simulate(folder, 2_000, 1, FIRST_DAY)
    for path in [folder / "actions.parquet", *folder.glob("assignments/*"), *folder.glob("conversions/*")]:
        rewrite(path, f"from {{}} where {ACTIONS}")
    rewrite(
        *folder.glob("customers/*"),
        "select * replace (if(customer_id[-1] < '5', household_id, null) as household_id) from {}",
    )
    for path in folder.glob("*/*.parquet"):
        rewrite(path, "select * replace ('Person' || customer_id || '@example.test' as customer_id) from {}")


def lowered(workspace, query):
    rows = workspace.sql(query)
    ids = {name: rows[name].str.lower() for name in ("customer_id", "household_id") if name in rows}
    return rows.assign(**ids).sort_values(list(rows), ignore_index=True)


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"fetch the whole git history, to test the upgrade from {RELEASE}")
    old = Released(tmp_path_factory.mktemp("released"), input_dir="export", as_of=FIRST_DAY, learner="t_learner")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(old.folder / "project", filter="data")
    export(old.folder / "export")
    old.build(*TO_THE_LIST, "--exclude-resource-type", "test")
    old.dbt("run-operation", "pause", "--args", json.dumps({"action": "app_push", "by": "ops", "reason": "no app"}))
    erased = old.table("decisions").customer_id.min()
    command = old.command() | {"args": [old.command()["args"][0].with_name("nextbest"), "erase", erased]}
    assert subprocess.run(**command).returncode == 0

    new = Workspace(tmp_path_factory.mktemp("upgraded"), **old.settings)
    subprocess.run(["cp", "-r", old.database, old.folder / "export", old.output, new.folder], check=True)
    names = new.sql("select table_name from duckdb_tables() where schema_name = 'main_state'").table_name
    stored = {name: lowered(new, f"from main_state.{name}") for name in names if name != "state_format"}
    old.dbt("run", "--select", "+candidates", "+household_draws", as_of=NEXT_DAY)
    # On the day of the upgrade, the export loses every bar.
    rewrite(*new.folder.glob("export/suppressions/*"), "from {} limit 0")
    rewrite(*new.folder.glob("export/consent/*"), "from {} where granted")
    new.build(as_of=NEXT_DAY)
    return SimpleNamespace(old=old, new=new, stored=stored, erased=erased)


def test_every_stored_row_is_kept(upgraded):
    assert upgraded.new.table("main_state.state_format").format_version.tolist() == [2]
    for name, rows in upgraded.stored.items():
        now = lowered(upgraded.new, f"select {', '.join(rows)} from main_state.{name}")
        assert set(rows.to_csv(index=False).splitlines()) <= set(now.to_csv(index=False).splitlines()), name
    assert len(upgraded.new.table("model_registry")) == len(upgraded.stored["model_registry"]) == 2


def test_the_models_pauses_windows_and_bars_give_what_the_release_gives(upgraded):
    query = "select customer_id, action_id, expected_value, excluded_because from candidates"
    old, new = lowered(upgraded.old, query), lowered(upgraded.new, query)
    pd.testing.assert_frame_equal(new, old)
    assert {"paused", "suppressed", "no_consent", "window_open"} <= set(new.excluded_because.str.split(", ").explode())
    assert new.expected_value.nunique() > 20
    assert upgraded.erased.lower() not in set(new.customer_id)


def test_the_holdout_is_the_same_people(upgraded):
    query = "select household_id from household_draws where in_holdout"
    pd.testing.assert_frame_equal(lowered(upgraded.new, query), holdout := lowered(upgraded.old, query))
    assert holdout.household_id.str.contains("@").sum() > 20


def test_the_releases_last_list_is_kept_under_its_date(upgraded):
    kept = upgraded.new.output / f"lists/{FIRST_DAY}.csv"
    assert kept.read_bytes() == (upgraded.old.output / "contact_list.csv").read_bytes()


def test_a_copy_of_the_releases_database_cannot_take_its_folder_and_erasure_needs_no_upgrade(upgraded, tmp_path):
    old = upgraded.old
    trial = Workspace(tmp_path, **old.settings | {"input_dir": old.folder / "export", "output_dir": old.output})
    old.sql(f"""update given_vars set invocation = replace(invocation, '"nextbest.duckdb"', '"{old.database}"')""")
    trial.database.write_bytes(old.database.read_bytes())
    before = (old.output / "contact_list.csv").read_text()
    assert "of which this is a copy" in trial.attempt("run", as_of=NEXT_DAY).log
    assert (old.output / "contact_list.csv").read_text() == before

    customer = old.table("contact_list").customer_id.max()
    assert main(["erase", customer.lower(), "--database", str(old.database)]) == 0
    assert customer in before
    assert customer not in (old.output / "contact_list.csv").read_text()
    assert customer not in set(old.table("decisions").customer_id)
