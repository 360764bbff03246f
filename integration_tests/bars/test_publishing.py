"""No list goes out by accident, and none counts as sent unless it went out."""

import json
import re
import shutil
import subprocess

import pandas as pd
import pytest
from small_shop import (
    FIRST_DAY,
    IDS,
    SECOND_DAY,
    TO_THE_LIST,
    barred,
    clean_export,
    history,
    listed,
    live_files,
    rows,
    write,
)
from workspace import DBT, ROOT


@pytest.fixture
def shop(first_day, tmp_path):
    return first_day.copy(tmp_path / "shop")


def assert_refused(shop, run, files):
    assert run.code != 0
    for way_out in ("restore its latest backup", "To move the history", "To start afresh"):
        assert way_out in run.log
    assert "Traceback" not in run.log
    assert live_files(shop) == files


def test_a_copy_of_the_database_cannot_touch_the_live_files(shop):
    files, original = live_files(shop), shop.database
    (shop.folder / "trial").mkdir()
    shop.database = shutil.copy(original, shop.folder / "trial")
    assert_refused(shop, shop.attempt("build", as_of=SECOND_DAY), files)
    assert "Run a whole dbt build here first" in shop.attempt("run", "--select", "published_tables").log
    assert live_files(shop) == files


def test_another_target_cannot_touch_the_live_files(shop):
    files, profiles = live_files(shop), shop.project_file("profiles.yml")
    profiles.write_text(profiles.read_text().replace("    duckdb:\n", "    dev:\n"))
    assert_refused(shop, shop.attempt("build", "--target", "dev", as_of=SECOND_DAY), files)


@pytest.mark.parametrize("backup", [None, "backup"], ids=["lost", "an old backup"])
def test_a_database_that_lacks_the_last_list_cannot_touch_the_live_files(second_list, tmp_path, backup):
    shop = second_list.shop.copy(tmp_path)
    files = live_files(shop)
    shop.database.unlink()
    if backup:
        (shop.folder / backup).rename(shop.database)
    assert_refused(shop, shop.attempt("build", as_of="2025-11-05"), files)


def test_a_partial_or_empty_run_changes_nothing(shop):
    before = live_files(shop), history(shop), len(shop.table("contact_list"))
    assert "does not run with --empty" in shop.attempt("run", "--empty", "--select", "proposed_list").log
    assert "builds all that it depends on" in shop.attempt("run", "--select", "published_list").log
    shop.dbt("run", "--select", "+contact_list", "--exclude", "list_files", as_of=SECOND_DAY)
    assert (live_files(shop), history(shop), len(shop.table("contact_list"))) == before


def test_a_list_that_could_not_be_written_is_not_counted_as_sent(shop, second_list):
    decided, lists = shop.table("decisions order by all"), shop.output / "lists"
    shutil.rmtree(lists)
    lists.write_text("A file in the folder's place stops even the superuser.")
    run = shop.attempt("run", *TO_THE_LIST, as_of="2025-11-06")
    assert "cannot be written to" in run.log
    assert "Traceback" not in run.log
    assert not (shop.output / "contact_list.csv").exists()
    assert shop.table("contact_list").empty
    assert shop.table("decisions order by all").equals(decided)

    # The history has moved too, as the refusal says to.
    lists.unlink()
    (shop.output / ".owner.json").unlink()
    (shop.folder / "moved").mkdir()
    shop.database = shop.database.rename(shop.folder / "moved/nextbest.duckdb")
    shop.dbt("run", *TO_THE_LIST, as_of=SECOND_DAY)
    assert (shop.output / "contact_list.csv").read_text() == second_list.csv


def test_a_list_that_went_out_just_before_a_kill_is_counted_by_the_next_run(second_list, tmp_path):
    shop = second_list.shop.copy(tmp_path)
    shop.sql(f"delete from main_state.run_log where is_published and as_of = '{SECOND_DAY}'")
    assert shop.table(f"past_lists where as_of = '{SECOND_DAY}'").empty
    sent = listed(shop)
    shutil.rmtree(shop.folder / "export")  # so that the run stops early
    assert shop.attempt("run", *TO_THE_LIST, as_of="2025-11-05").code != 0
    assert sorted(shop.table(f"past_lists where as_of = '{SECOND_DAY}'").decision_id) == sorted(sent.decision_id)


def test_a_wrong_setting_takes_the_old_list_away_too(shop):
    assert "with a space after the colon" in shop.attempt("run", **{"publish:false": None}).log
    assert len(listed(shop)) == len(shop.table("contact_list")) > 0  # a draft that was mistyped
    assert "Did you mean budget" in shop.attempt("run", budgte=5, as_of=SECOND_DAY).log
    assert not (shop.output / "contact_list.csv").exists()
    assert set(listed(shop, f"lists/{FIRST_DAY}.csv").as_of) == {FIRST_DAY}


def test_a_mistyped_date_leaves_nothing_behind(shop, second_list):
    before = history(shop)
    write(shop, clean_export() | {"contacts": rows(IDS[-3:], channel="email", sent_at="2025-10-01")})
    assert "orders feed is stale" in shop.attempt("run", as_of="2026-11-04").log
    assert history(shop) == before

    shop.dbt("run", as_of="2025-11-09")
    shop.dbt("run-operation", "void", "--args", json.dumps({"day": "2025-11-09", "by": "ops", "reason": "a slip"}))
    assert listed(shop).empty
    shop.dbt("run", *TO_THE_LIST, as_of=SECOND_DAY)
    assert (shop.output / "contact_list.csv").read_text() == second_list.csv
    assert shop.table("monitor_log").as_of.max() <= pd.Timestamp(SECOND_DAY)
    assert shop.table("compliance_audit").empty

    shop.dbt("run", *TO_THE_LIST, as_of="2025-11-09")
    assert (
        set(shop.table("past_lists where as_of = '2025-11-09'").decision_id) == set(listed(shop).decision_id) != set()
    )
    assert shop.table("decisions").decision_id.is_unique


def test_a_draft_with_any_settings_changes_nothing(shop, second_list):
    before = live_files(shop), history(shop), shop.table("contact_list order by all").to_csv()
    export = clean_export()
    write(shop, export | {"suppressions": rows(IDS[400:600])})
    run = shop.build(publish=False, budget=2, salt="another")
    draft = listed(shop, "draft/contact_list.csv")
    assert 10 < len(draft) <= 20
    assert not set(draft.decision_id) & set(listed(shop).decision_id)
    assert set(draft.draft) == {"DRAFT: do not send"}
    assert "This is a draft" in (shop.output / "draft/report.html").read_text()
    assert "List: a DRAFT of" in run.log
    assert (live_files(shop), history(shop), shop.table("contact_list order by all").to_csv()) == before

    write(shop, export)
    shop.dbt("run", *TO_THE_LIST, as_of=SECOND_DAY)
    assert (shop.output / "contact_list.csv").read_text() == second_list.csv


def test_the_manuals_recipe_for_a_pull_request_fails_one_that_would_list_the_suppressed(first_day, shop, tmp_path):
    """The fault is in the model that filters the list, so only a test that starts from the inputs can see it."""
    [recipe] = re.findall(r"## On a pull request.*?```sh\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.S)
    model, settings = shop.project_file("models/policy/suppressed_households.sql"), shop.project_file("dbt_project.yml")
    given = shop.settings | {"input_dir": str(shop.folder / "export"), "output_dir": str(shop.output)}
    settings.write_text(f"{settings.read_text()}\nvars: {json.dumps(given)}\n")
    before, env = (live_files(shop), history(shop)), shop.command()["env"]
    env |= {"BACKUP": str(shop.database), "PATH": f"{DBT.parent}:{env['PATH']}"}

    def check():
        return subprocess.run(["sh", "-ec", recipe], cwd=settings.parent, env=env, capture_output=True, text=True)

    assert check().returncode == 0
    sound = model.read_text()
    model.write_text(sound.replace("coalesce(held.ends_on >= settings.as_of, true)", "held.ends_on >= settings.as_of"))
    assert model.read_text() != sound
    assert re.search(r"FAIL \d+ nobody_suppressed_is_on_the_list", check().stdout)
    assert (live_files(shop), history(shop)) == before


def test_dbt_test_alone_judges_the_published_list(shop):
    names = ["everybody_on_the_list_has_consented", "nobody_suppressed_is_on_the_list"]
    shop.dbt("test", "--select", *names)
    for customer in (min(barred(shop)), max(barred(shop))):
        shop.sql(f"insert into contact_list (customer_id, channel) values ('{customer}', 'email')")
    assert shop.attempt("test", "--select", *names).failed() == names
