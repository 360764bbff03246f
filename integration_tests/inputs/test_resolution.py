"""Where each table comes from, what the manifest says of it, and what is left on disk."""

import re
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nextbest.inputs import column_name
from nextbest.inputs.contract import TABLES
from nextbest.inputs.notation import SPACES

SQL_TYPES = {"id": "VARCHAR", "label": "VARCHAR", "number": "DOUBLE", "time": "TIMESTAMP"}


def order(customer="'a'", time="date '2024-03-04'", amount="1"):
    return f"select {customer} as customer_id, {time} as ordered_at, {amount} as amount"


def test_names_are_normalised_once_and_safely():
    assert {column_name(n) for n in ("Customer ID", "customerId", "CUSTOMER_ID", " customer-ID ")} == {"customer_id"}
    odd = ["2024 spend", "", "%", 'a"; drop table t', "Größe", "年齢", "性別", "N30D_RATING"]
    names = [column_name(text) for text in odd]
    assert all(re.fullmatch("[a-z][a-z0-9_]*", name) and column_name(name) == name for name in names)
    assert names[4] == "grosse"
    assert names[5] != names[6]


def test_every_table_has_the_contract_columns_whether_given_or_not(inputs):
    inputs.orders(amount=["1"]).write("consent.csv", "customer_id,purpose,granted,effective_at\n")
    manifest = inputs.resolve().manifest
    assert list(manifest) == [*TABLES, "experiment", "experiment_score"]
    assert {name: row["rows_in"] for name, row in manifest.items() if row["provided"]} == {"orders": 1, "consent": 0}
    assert manifest["orders"]["columns"] == ["customer_id", "ordered_at", "amount"]
    for table, columns in TABLES.items():
        described = inputs.connection.execute(f"describe {manifest[table]['select_sql']}").fetchall()
        expected = [(c.name, SQL_TYPES.get(c.kind, c.kind.upper())) for c in columns]
        assert [row[:2] for row in described] == [
            *expected,
            ("row_location", "VARCHAR"),
            ("rejected_because", "VARCHAR"),
        ]
        assert len(inputs.rows(table=table)) == manifest[table]["rows_in"]


def test_a_relation_wins_over_a_named_input_which_wins_over_the_folder(inputs):
    inputs.orders(customer_id=["folder"])
    named = str(inputs.parquet("elsewhere/it's [1].parquet", order("'file'")))
    inputs.connection.execute("attach ':memory:' as shop")
    inputs.connection.execute(f"""create table shop."Order Lines" as {order("'attached'")}""")
    inputs.connection.execute(f"""create table shop.model as {order("'model'")}""")
    assert inputs.resolve().values("customer_id") == ["folder"]
    assert inputs.resolve(inputs={"orders": named}).values("customer_id") == ["file"]
    assert inputs.resolve(inputs={"orders": 'shop."Order Lines"'}).values("customer_id") == ["attached"]
    assert inputs.resolve({"orders": '"shop"."main"."model"'}, inputs={"orders": named}).values("customer_id") == [
        "model"
    ]
    assert "cannot be read as orders" in inputs.error(inputs={"orders": "shop.absent"})
    assert "does not exist" in inputs.error(inputs={"orders": "shop.model; drop table shop.model"})


@pytest.mark.parametrize(
    ("customer", "time", "amount"),
    [
        ("120", "timestamp '2024-07-01'", "12.1::double"),
        ("120::double", "date '2024-07-01'", "12.1::float"),
        ("120::decimal(12, 2)", "timestamptz '2024-06-30 23:00:00+00'", "12.10::decimal(8, 2)"),
        ("' 120 '", "'1 July 2024'", "'12,10 €'"),
        ("'120'::enum('120')", "20240701", "'12.1'"),
    ],
)
def test_parquet_of_any_types_is_read_in_place(inputs, customer, time, amount):
    inputs.parquet("orders.parquet", order(customer, time, amount))
    rows = inputs.resolve(timezone="Europe/London").rows("customer_id, ordered_at, amount, rejected_because")
    assert rows == [("120", datetime(2024, 7, 1), 12.1, None)]
    assert not list(inputs.landing.iterdir())


def test_typed_values_that_are_unusable_reject_their_rows(inputs):
    table = {
        "customer_id": [float("nan"), 1e18, 3.0, 4.0],
        "ordered_at": [datetime(2024, 3, 4)] * 3 + [None],
        "amount": [1.0, 1.0, float("nan"), 1.0],
        "category": pa.array([" MOT", "", "NULL", None]).dictionary_encode(),
    }
    pq.write_table(pa.table(table), inputs.folder / "orders.parquet")
    assert inputs.resolve().rows("customer_id, category, row_location, rejected_because") == [
        (None, "mot", "row 1", None),
        (None, None, "row 2", "customer_id has lost digits as a float: 1e+18"),
        ("3", None, "row 3", "amount is not a number: nan"),
        ("4", None, "row 4", "ordered_at is empty"),
    ]


def test_text_dates_in_parquet_are_not_guessed_either(inputs):
    inputs.parquet("orders.parquet", order(time="'04/03/2024'"))
    assert "orders.parquet, column ordered_at: the values fit both" in inputs.error()


def test_a_folder_of_parts_is_one_table(inputs):
    inputs.parquet("Orders/part-1.parquet", order("1"))
    inputs.parquet("Orders/part-2.parquet", "select 2.5 as amount, date '2024-03-04' as ordered_at, 2 as customer_id")
    inputs.write("Orders/_SUCCESS", "")
    expected = [("1", 1, "part-1.parquet row 1"), ("2", 2.5, "part-2.parquet row 1")]
    assert inputs.resolve().rows("customer_id, amount, row_location") == expected
    inputs.write("Orders/part-3.csv", "a")
    assert "holds part-3.csv" in inputs.error()


def test_partition_folders_supply_their_column(inputs):
    inputs.parquet("orders/site_id=007/part.parquet", order())
    assert inputs.resolve().values("site_id") == ["007"]


def test_two_candidates_are_refused(inputs):
    inputs.orders(amount=["1"]).parquet("Orders.parquet", order())
    assert "more than one orders table: Orders.parquet, orders.csv" in inputs.error()


@pytest.mark.parametrize(
    "name", ["suppression.csv", "Supressions (1).csv", "suppressions.xls", "email_suppressed.txt", "vehicle.csv"]
)
def test_a_near_miss_of_an_absent_table_is_refused(inputs, name):
    inputs.orders(amount=["1"]).write(name, "customer_id,reason\n1,died\n")
    assert f"{name} looks like the" in inputs.error()


def test_columns_are_renamed_by_setting(inputs):
    inputs.write("orders.csv", "Card No,Day,Net,amount\n1,2024-03-04,5,6\n")
    names = {"customer_id": "card_no", "ordered_at": "DAY", "amount": "Net"}
    assert inputs.resolve(columns={"orders": names}).rows("customer_id, amount") == [("1", 5)]
    assert "columns.orders.site_id names" in inputs.error(columns={"orders": names | {"site_id": "Store"}})


def test_every_problem_is_in_one_message(inputs):
    inputs.write("consent.csv", "customer_id,purpose,grantd,effective_at\n")
    inputs.write("suppressions.csv", "")
    message = inputs.error(formats={"order": {}}, columns={"orders": {"amont": "x"}})
    for part in (
        "no orders table",
        "Did you mean grantd?",
        "suppressions.csv is empty",
        "mean orders?",
        "mean amount?",
    ):
        assert part in message


def test_a_missing_folder_is_said_once(inputs):
    assert inputs.error(input_dir=inputs.folder / "absent").count("does not exist") == 1


def test_a_failure_leaves_earlier_copies_and_a_success_removes_stale_ones(inputs):
    suppressions = inputs.orders(amount=["1"]).write("suppressions.csv", "customer_id,reason\n1,died\n")
    inputs.resolve()
    inputs.orders(amount=["2"]).write("suppressions.csv", "nothing of use\n".encode("utf-16"))
    inputs.error()
    assert (inputs.values("amount"), inputs.values("reason", "suppressions")) == ([1], ["died"])
    assert len(list(inputs.landing.rglob("*"))) == 2
    suppressions.unlink()
    assert inputs.resolve().values("amount") == [2]
    assert [path.name for path in inputs.landing.rglob("*")] == ["orders.landed.parquet"]


def test_customers_bring_their_static_and_protected_columns_only(inputs):
    inputs.orders(amount=["1"]).write(
        "customers.csv",
        "customer_id,Acquisition Channel,Store,Floor Area,Gender,Age,email\n"
        "1,Web,12,80.5,F,40,a@example.com\n2,Shop,7,,F,?,\n3,Shop,7,60,M,31,\n",
    )
    settings = {"protected": {"gender", "age", "religion"}, "columns": {"customers": {"site_id": "Store"}}}
    inputs.resolve(static_features=["acquisition_channel", "site_id", "floorArea"], **settings)
    kinds = {
        "acquisition_channel": "text",
        "site_id": "text",
        "floor_area": "number",
        "gender": "text",
        "age": "number",
    }
    assert inputs.manifest["customers"]["extras"] == kinds
    rows = inputs.rows("columns('extra_|rejected')", "customers")
    assert rows[:2] == [("web", "12", 80.5, "F", 40, None), ("shop", "7", None, "F", None, None)]
    assert "Did you mean Floor Area?" in inputs.error(static_features=["flor_area"], **settings)


def test_complete_journey_resolves_as_published(inputs, public_data):
    path = public_data / "cj_transactions.parquet"
    names = {"customer_id": "household_id", "ordered_at": "transaction_timestamp", "amount": "sales_value"}
    inputs.resolve(inputs={"orders": str(path)}, columns={"orders": names})
    lines = pd.read_parquet(path, columns=list(names.values()))
    [row] = inputs.rows("count(*), count(rejected_because), count(distinct customer_id), max(ordered_at), sum(amount)")
    last, total = lines.transaction_timestamp.max(), pytest.approx(lines.sales_value.sum())
    assert row == (len(lines), 0, lines.household_id.nunique(), last, total)


@pytest.mark.parametrize(
    ("column", "written", "read"),
    [("customer_id", f"{space}7", "7") for space in SPACES]
    + [("customer_id", f"7{space}", "7") for space in SPACES]
    + [
        ("customer_id", "NULL", None),
        ("customer_id", "nan", None),
        ("customer_id", '="007"', "007"),
        ("customer_id", "1.2E+11", None),
        ("category", "Mot", "mot"),
        ("category", "cafe\u0301", "caf\u00e9"),
    ],
)
def test_one_untidy_value_among_clean_ones_in_parquet_is_tidied(inputs, column, written, read):
    table = {
        "customer_id": ["a", "b"],
        "category": ["a", "b"],
        "ordered_at": [datetime(2024, 3, 4)] * 2,
        "amount": [1, 2],
    }
    pq.write_table(pa.table(table | {column: ["a", written]}), inputs.folder / "orders.parquet")
    assert inputs.resolve().values(column) == ["a", read]


def test_a_filter_on_a_folder_of_clean_parts_reaches_the_files(inputs):
    inputs.parquet("orders/part-1.parquet", "select 'a' as customer_id, now()::timestamp as ordered_at, 1e0 as amount")
    select = inputs.resolve().manifest["orders"]["select_sql"]
    [(_, plan)] = inputs.connection.execute(f"explain (format json) from ({select}) where amount > 0.5").fetchall()
    assert '"WINDOW"' not in plan.replace("STREAMING_", "")
    assert "case when" not in select


def test_a_misspelt_table_in_the_settings_is_named(inputs):
    assert "inputs.order is not known. Did you mean orders?" in inputs.orders(amount=["1"]).error(inputs={"order": "a"})
