"""One shop's story, told once because builds are slow: a list, a withdrawal, erasures and the next quarter's build."""

import hashlib
import os
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from model_sql import ModelSql

from nextbest.cli import main

NEXT_QUARTER = "2026-04-10"
TO_THE_LIST = ("--select", "+published_list")


def published(shop):
    return pq.read_table(shop.output / "tables/contact_list.parquet").to_pandas(date_as_object=False)


def from_the_log(shop, view, where="true"):
    columns = ", ".join(published(shop).columns)
    return shop.sql(f"select {columns} from {view} where {where} order by expected_value desc, decision_id")


def assert_same(left, right):
    pd.testing.assert_frame_equal(left.reset_index(drop=True), right.reset_index(drop=True), check_dtype=False)


def state(shop):
    names = shop.sql("select table_name from duckdb_tables() where schema_name = 'main_state'").table_name
    return {name: shop.sql(f"from main_state.{name} order by all").to_csv() for name in names}


def suppress(shop, *customer_ids):
    pd.DataFrame({"customer_id": customer_ids, "reason": "bereavement"}).to_parquet(
        shop.folder / "export/suppressions.parquet"
    )


def files_holding(shop, texts):
    """Every file but the user's export whose bytes, or whose values once decompressed, hold one of the texts."""
    found = set()
    for path in shop.folder.rglob("*"):
        if path.is_file() and "export" not in path.parts:
            content = path.read_bytes()
            if path.suffix == ".parquet":
                content += pq.read_table(path).to_pandas().to_csv().encode()
            if any(text.encode() in content for text in texts):
                found.add(path.name)
    return found


def tables_holding(shop, texts):
    with duckdb.connect(shop.database) as connection:
        views = "select schema_name, view_name from duckdb_views() where view_name like 'staged_%'"
        names = connection.execute(f"select schema_name, table_name from duckdb_tables() union {views}").fetchall()
        holds = "select 1 from {}.{} as whole where regexp_matches(whole::varchar, ?) limit 1"
        return {name[1] for name in names if connection.execute(holds.format(*name), ["|".join(texts)]).fetchall()}


def erase(shop, *arguments):
    return main(["erase", "--database", str(shop.database), *map(str, arguments)])


@pytest.fixture(scope="module")
def relisted(built_shop, tmp_path_factory):
    """The first day, run again after a bereavement in a listed household, and then once more."""
    shop = built_shop.copy(tmp_path_factory.mktemp("relisted"))
    first = published(shop)
    couples = shop.sql("""
        select listed.customer_id as listed, other.customer_id as partner, household_id
        from contact_list as listed join current_customers as other using (household_id)
        where listed.customer_id <> other.customer_id order by all
    """)
    suppress(shop, couples.partner[0])
    shop.dbt("run", *TO_THE_LIST)
    before = state(shop)
    shop.dbt("run", *TO_THE_LIST)
    return SimpleNamespace(shop=shop, first=first, couples=couples, state_before_rerun=before)


def test_both_versions_of_a_list_are_reproduced_from_the_log(relisted):
    shop, first = relisted.shop, relisted.first
    assert_same(published(shop), first[first.customer_id != relisted.couples.listed[0]])
    assert_same(from_the_log(shop, "past_lists"), published(shop))
    assert_same(from_the_log(shop, "list_revisions", "revision = 1"), first)


def test_a_rerun_with_the_same_input_logs_nothing(relisted):
    assert state(relisted.shop) == relisted.state_before_rerun
    assert len(relisted.shop.table("main_state.list_log")) == 1


def test_a_message_that_is_put_back_makes_a_third_version(built_shop, relisted):
    withdrawn = relisted.shop.table("main_state.list_log")
    with closing(ModelSql(built_shop)) as models:
        change = models.give(list_log=withdrawn).run("list_changes")
        assert change[["revision", "is_listed"]].to_numpy().tolist() == [[3, True]]
        versions = models.give(list_log=pd.concat([withdrawn, change])).run("list_revisions")
    n = len(relisted.first)
    assert versions.groupby(["revision", "is_latest"]).size().to_dict() == {
        (1, False): n,
        (2, False): n - 1,
        (3, True): n,
    }


@pytest.fixture(scope="module")
def erased(relisted, tmp_path_factory):
    shop, couples = relisted.shop.copy(tmp_path_factory.mktemp("erased")), relisted.couples
    customers = pd.read_csv(shop.folder / "export/customers.csv")
    alone = published(shop).merge(customers.dropna().drop_duplicates("household_id", keep=False)).iloc[0]
    # The bereaved partner, two more partners, one who is listed, somebody alone, and the id that a rejected row quotes.
    ids = [*couples.partner[:3], couples.listed[3], alone.customer_id, customers.customer_id.iloc[-1]]
    decisions = shop.table("decisions").sort_values("decision_id")
    identifiers = [*ids, alone.household_id, *decisions.decision_id[decisions.customer_id.isin(ids)]]
    shop.sql("create table parents_own as select 1 as n; create table candidates__dbt_backup as from candidates")
    (shop.output / ".contact_list.csv.draft").write_text(ids[0])
    before = SimpleNamespace(
        files=files_holding(shop, ids), tables=tables_holding(shop, ids), list=published(shop), decisions=decisions,
        csv=(shop.output / "contact_list.csv").read_text(),
    )  # fmt: skip
    unerased = shop.copy(tmp_path_factory.mktemp("unerased"))
    listing = tmp_path_factory.mktemp("request") / "ids.txt"
    listing.write_text("\r\n".join(ids[1:]) + "\r\n\r\n", encoding="utf-8-sig")
    assert erase(shop, ids[0], "--file", listing) == 0
    return SimpleNamespace(shop=shop, ids=ids, identifiers=identifiers, before=before, unerased=unerased)


def test_erasure_leaves_no_identifier_in_any_table_or_in_any_files_bytes(erased):
    assert erased.before.files >= {
        "nextbest.duckdb", "contact_list.csv", "decisions.parquet", "orders.landed.parquet", "rejected_rows.parquet",
    }  # fmt: skip
    assert erased.before.tables >= {"decision_log", "leakage_sample", "rejected_rows", "staged_contacts"}
    assert files_holding(erased.shop, erased.identifiers) == set()
    assert tables_holding(erased.shop, erased.identifiers) == set()


def test_erasure_leaves_everybody_else_and_every_decision(erased):
    shop, before = erased.shop, erased.before
    assert len(shop.table("current_customers")) == 400 - len(erased.ids)
    assert_same(published(shop), before.list[~before.list.customer_id.isin(erased.ids)])
    lines = [line for line in before.csv.splitlines() if not any(text in line for text in erased.ids)]
    assert (shop.output / "contact_list.csv").read_text().splitlines() == lines

    after, theirs = shop.table("decisions").sort_values("decision_id"), before.decisions.customer_id.isin(erased.ids)
    nameless = after[after.customer_id.isna()]
    assert_same(after.drop(nameless.index), before.decisions[~theirs])
    assert nameless.household_id.isna().all()
    assert after.decision_id.is_unique
    assert sorted(nameless.arm) == sorted(before.decisions.arm[theirs]) != []
    assert len(shop.table("past_lists")) == len(before.list)
    digests = {hashlib.sha256(text.encode()).hexdigest() for text in erased.ids}
    assert set(shop.table("main_state.erasure_log").customer_digest) == digests


def test_a_withdrawn_message_stays_withdrawn_when_its_household_is_erased(erased, relisted, tmp_path, capsys):
    shop, couple = erased.shop.copy(tmp_path), relisted.couples.iloc[0]
    assert erase(shop, couple.listed, "mistyped") == 0
    assert len(shop.table("past_lists")) == len(erased.before.list)
    assert files_holding(shop, [couple.listed, couple.household_id]) == set()
    said = capsys.readouterr().out
    assert "not nextbest's and remain as they were: main.parents_own." in said
    assert "barred from now on: mistyped." in said
    assert shop.table("parents_own").n.tolist() == [1]


KILLED = """
import os, pathlib, sys
from nextbest.cli import main
rename = pathlib.Path.replace
pathlib.Path.replace = lambda draft, path: os._exit(9) if path.name == sys.argv[1] else rename(draft, path)
main(["erase", *sys.argv[2:]])
"""


def test_a_killed_erasure_loses_nothing_and_is_finished_by_the_next(erased):
    shop = erased.unerased
    for file in ("decisions.parquet", "nextbest.duckdb"):
        command = [sys.executable, "-c", KILLED, file, *erased.ids]
        assert subprocess.run(command, env=os.environ | {"NEXTBEST_DB": str(shop.database)}).returncode == 9
        assert len(shop.table("decisions")) == len(erased.before.decisions)
    assert erase(shop, *erased.ids) == 0
    assert files_holding(shop, erased.identifiers) == set()
    assert len(shop.table("main_state.erasure_log")) == len(erased.ids)
    assert len(shop.table("main_state.inherited_suppressions")) == 1


def test_erasure_refuses_a_database_in_use(erased):
    with duckdb.connect(erased.shop.database, read_only=True):
        command = [sys.executable, "-c", "import sys, nextbest.cli; sys.exit(nextbest.cli.main())", "erase", "x"]
        done = subprocess.run([*command, "--database", erased.shop.database], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "is in use" in done.stderr


def test_erasure_reaches_the_tables_that_models_are_trained_on(demo, tmp_path):
    shop = demo.copy(tmp_path)
    [(customer, row_id)] = shop.sql("""
        select customer_id, row_id from training_rows semi join held_out_scores using (row_id) order by all limit 1
    """).itertuples(index=False)
    assert erase(shop, customer) == 0
    keyed = shop.sql("""
        select table_name, column_name from duckdb_columns() semi join duckdb_tables() using (table_oid)
        where schema_name = 'main' and column_name in ('customer_id', 'row_id')
    """)
    values = {"customer_id": f"'{customer}'", "row_id": row_id}
    left = (f"select '{table}' from {table} where {key} = {values[key]}" for table, key in keyed.to_numpy())
    assert shop.sql(" union all ".join(left)).empty


@pytest.mark.parametrize(
    ("missing", "erasures", "is_kept"), [(1, 1, True), (1, 0, False), (2, 1, False), (-1, 1, False)]
)
def test_a_model_outlives_the_erasure_of_a_customer_that_it_learnt_from(model_sql, missing, erasures, is_kept):
    campaigns, serving = model_sql.run("campaigns"), len(model_sql.run("champion_models"))
    model_sql.give(
        campaigns=campaigns.assign(n_treated=campaigns.n_treated - missing),
        erasure_log=pd.DataFrame({"customer_digest": ["digest"] * erasures}),
    )
    assert serving > 0
    assert len(model_sql.run("champion_models")) == is_kept * serving


@pytest.fixture(scope="module")
def next_quarter(erased, relisted, tmp_path_factory):
    """The export still holds the erased. It has lost the first bereavement, and has one of another erased partner."""
    shop, couples = erased.shop.copy(tmp_path_factory.mktemp("next")), relisted.couples
    export = shop.folder / "export"
    orders = (export / "orders.csv").read_text().splitlines()
    (export / "orders.csv").write_text("\n".join(orders[:-1]))
    suppress(shop, couples.partner[1])
    withheld = shop.sql("select arm, min(customer_id) as id from decisions group by arm").set_index("arm").id
    planted = [
        ("stranger", None),
        (withheld.holdout, "offer"),
        (withheld.control, "offer"),
        (withheld.treated, "offer"),
    ]
    planted = pd.DataFrame(planted, columns=["customer_id", "action_id"])
    planted = planted.assign(channel="email", sent_at=pd.Timestamp("2026-03-21"))
    pd.concat([pd.read_parquet(export / "contacts.parquet"), planted]).to_parquet(export / "contacts.parquet")
    shop.settings["as_of"] = NEXT_QUARTER
    run = shop.build()
    return SimpleNamespace(shop=shop, run=run, violations=shop.table("send_violations"))


def test_the_next_export_does_not_bring_them_back(erased, next_quarter):
    shop, n = next_quarter.shop, len(erased.ids)
    assert files_holding(shop, erased.identifiers) == set()
    assert tables_holding(shop, erased.identifiers) == set()
    rejected = shop.sql("select table_name, count(*) from rejected_rows where reason = 'erased' group by all")
    sent = pd.read_parquet(shop.folder / "export/contacts.parquet").customer_id.isin(erased.ids).sum()
    expected = {"customers": n, "consent": n, "orders": 3 * n, "contacts": sent, "suppressions": 1}
    assert dict(rejected.to_numpy()) == expected
    assert not shop.table("rejected_rows").is_fault.any()
    assert next_quarter.run.statuses["revenue_reconciles"] == "pass"
    assert next_quarter.run.statuses["every_input_row_is_kept_or_rejected"] == "pass"


def test_an_erased_customers_suppression_still_protects_their_household(relisted, next_quarter):
    suppressed = next_quarter.shop.sql("select customer_id from candidates where excluded_because like '%suppressed%'")
    first = pd.read_csv(next_quarter.shop.folder / "export/customers.csv").customer_id[:2]  # a complaint, since lost
    assert set(suppressed.customer_id) == {*relisted.couples.listed[:2], *first}


def test_the_audit_warns_and_the_list_still_goes_out(next_quarter):
    shop, run = next_quarter.shop, next_quarter.run
    assert "audited_sends_broke_no_rule" in run.warned()
    assert "1 lacked consent, 1 reached the holdout, 1 reached a control" in run.log
    assert set(published(shop).as_of) == {pd.Timestamp(NEXT_QUARTER)}
    [audit] = pq.read_table(shop.output / "tables/compliance_audit.parquet").to_pylist()
    assert [audit[f"{rule}_violations"] for rule in ("suppression", "consent", "holdout", "control")] == [0, 1, 1, 1]
    assert audit["suppression_doubtful"] == (next_quarter.violations.violation == "suppression").sum() > 0


def test_a_later_export_changes_no_audit_and_its_landed_suppression_of_an_erased_customer_counts(
    relisted, next_quarter
):
    # In place, and so last: dbt parses the whole project again in every new folder.
    shop, couples = next_quarter.shop, relisted.couples
    before, export = state(shop), shop.folder / "export"
    pd.read_parquet(export / "contacts.parquet")[:5].to_parquet(export / "contacts.parquet")
    (export / "suppressions.parquet").unlink()
    (export / "suppressions.csv").write_text(f"customer_id,reason\n{couples.partner[2]},bereavement\n")
    shop.dbt("run", "--full-refresh", "--select", "+erased_suppressions quarters_to_audit new_audits")
    assert shop.table("new_audits").empty
    assert state(shop) == before
    assert set(shop.table("erased_suppressions").household_id) == set(couples.household_id[:3])
    assert files_holding(shop, [couples.partner[2]]) == set()
