"""The user's own words for ours, and the columns and files that nothing reads."""

import json
import re
from datetime import date, datetime

import duckdb
import openpyxl
import pytest
from jinja2 import Template
from workspace import ROOT

from nextbest.erasure.store import loose_id
from nextbest.inputs import unused
from nextbest.inputs.names import literal
from nextbest.settings import Settings


def save(inputs, suffix, table, select):
    inputs.connection.execute(f"copy ({select}) to '{inputs.folder / table}.{suffix}'")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_values_map_words_leave_rows_out_and_say_who_is_nobody(inputs, suffix):
    save(
        inputs, suffix, "orders", "select unnest([0, 10]) as customer_id, date '2024-03-04' as ordered_at, 1 as amount"
    )
    statuses = "unnest(['Subscribed', 'UNSUBSCRIBED', ' Pending ']) as granted"
    save(
        inputs,
        suffix,
        "consent",
        f"select 1 as customer_id, 'email' as purpose, {statuses}, '2024-03-04' as effective_at",
    )
    words = {"subscribed": True, "Unsubscribed": "no", "pending": "ignore"}
    inputs.resolve(values={"orders": {"customer_id": [0]}, "consent": {"granted": words}})
    assert inputs.rows("customer_id, rejected_because") == [(None, None), ("10", None)]
    assert inputs.rows("granted, rejected_because", "consent") == [(True, None), (False, None), (None, "ignored")]


def test_a_misspelt_name_under_values_is_refused(inputs):
    assert "Did you mean event?" in inputs.orders(amount=["1"]).error(values={"events": {"evnt": {"a": "ignore"}}})


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_only_addresses_lose_their_capitals(inputs, suffix):
    save(inputs, suffix, "customers", "select unnest(['Jo@Example.test', 'aB3']) as customer_id")
    assert inputs.orders(amount=["1"]).resolve().values("customer_id", "customers") == ["jo@example.test", "aB3"]


@pytest.mark.parametrize(
    ("zone", "night"), [("Europe/London", "2025-10-25 23:00"), ("America/New_York", "2025-11-02 04:00")]
)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_instants_keep_their_order_and_their_hour_when_the_clocks_go_back(inputs, zone, night, suffix):
    instant = f"timestamptz '{night}:00+00' + to_seconds(amount)"
    save(
        inputs,
        suffix,
        "orders",
        f"select 1 as customer_id, {instant} as ordered_at, amount from range(0, 14400, 30) t (amount)",
    )
    times = [time for _, time in sorted(inputs.resolve(timezone=zone).rows("amount, ordered_at"))]
    assert all(map(datetime.__lt__, times, times[1:]))
    assert [time.hour for time in times[::120]] == [0, 1, 1, 2]


def settings(**given):
    return Settings(as_of=date(2025, 1, 1), **given)


@pytest.mark.parametrize(
    ("table", "could_be", "headers"),
    [
        ("customers", "a household", ["Household No", "HH_ID", "family id", "address_id", "housheold_id"]),
        ("customers", "an opt-out", ["Unsubscribed", "DNC", "Accepts Email Marketing", "opt_in", "Date of death"]),
        ("customers", None, ["household_size", "Email Address", "shipping address", "colour", "desktop user"]),
        ("orders", None, ["marketing_channel", "subscription_id", "Discount Code"]),
        ("consent", "an opt-out", ["revoked_at", "Expires"]),
        ("consent", None, ["consent_source", "ip"]),
        ("actions", "a cost", ["discount", "Voucher value", "postage"]),
        ("actions", None, ["description", "template"]),
        ("assignments", "a design", ["randomized", "is_random", "propensity"]),
    ],
)
def test_which_unused_columns_stop_the_list(table, could_be, headers):
    assert {unused.column(table, "file", header, [], settings()).could_be for header in headers} == {could_be}
    dismissed = settings(ignore=[f"{table}.{header}" for header in headers])
    assert {unused.column(table, "file", header, [], dismissed).could_be for header in headers} == {None}


def suspects(inputs, table):
    return {found["name"]: found["could_be"] for found in json.loads(inputs.manifest[table]["unused"])}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_column_is_suspect_for_its_values_too(inputs, suffix):
    save(inputs, suffix, "customers", "select 1 as customer_id, 'Unsubscribed' as tier, 'spam fritters' as likes")
    assert suspects(inputs.orders(amount=["1"]).resolve(), "customers") == {"tier": "an opt-out", "likes": None}


def test_a_household_in_the_orders_stops_the_list_until_the_customers_have_one(inputs):
    inputs.orders(household=["h"], shipping_address_id=["a"]).resolve()
    assert suspects(inputs, "orders") == {"household": "a household", "shipping_address_id": None}
    inputs.write("customers.csv", "customer_id,household_id\nc,h\n")
    assert set(suspects(inputs.resolve(), "orders").values()) == {None}


def test_another_sheet_of_suppressions_stops_the_list(inputs):
    book = openpyxl.Workbook()
    book.active.append(["customer_id"])
    book.create_sheet("2024").append(["Customer No"])
    book.create_sheet("Empty")
    book.save(inputs.folder / "suppressions.xlsx")
    assert suspects(inputs.orders(amount=["1"]).resolve(), "suppressions") == {"2024": "an opt-out"}
    assert suspects(inputs.resolve(ignore=["suppressions.2024"]), "suppressions") == {"2024": None}


def test_an_experiments_features_may_be_opt_outs_or_households(inputs):
    path = inputs.write("trial.csv", "arm,won,unsubscribed,Household No,age band\na,1,0,1,x\nb,0,1,2,y\n")
    inputs.resolve(input_dir=None, experiment={"path": path, "treatment": "arm", "control": "a", "outcome": "won"})
    assert suspects(inputs, "experiment") == {"unsubscribed": "an opt-out", "Household No": "a household"}


@pytest.mark.parametrize(
    ("word", "is_suspect"),
    [("removed_from_list", True), ("consent_declined", True), ("removed_from_wishlist", False), ("video_stop", False)],
)
def test_which_unknown_events_stop_the_list(word, is_suspect):
    assert bool(re.search(unused.OPT_OUT, word)) == is_suspect


def test_which_unused_files_stop_the_list(inputs):
    stops = {"suppressions (1).csv", "Unsubscribes.xlsx", "do-not-mail.txt", "events_2024.csv", "households.csv"}
    stops |= {"31.12.2024 suppressions.csv", "export.unsubscribed.csv"}
    harmless = {"products.csv", "orders_2023.csv", "dismissed_optouts.csv"}
    for name in (*stops, *harmless, "orders.csv", "suppressions.csv", "~$suppressions.xlsx", "README.md"):
        inputs.write(name, "x")
    (inputs.folder / "mailer").mkdir()
    inputs.write("mailer/unsubscribed.csv", "x")
    stops.add("mailer")
    found = unused.files(settings(input_dir=inputs.folder, ignore=["dismissed_optouts.csv"]))
    assert {file.name: bool(file.could_be) for file in found} == dict.fromkeys(stops, True) | dict.fromkeys(
        harmless, False
    )


def test_erasure_and_the_list_loosen_ids_alike():
    macros = (ROOT / "macros/policy/permissions.sql").read_text()
    quoting = {"text_literal": literal}
    sql = Template(macros).make_module({"nextbest": quoting}).loose_id("$1")
    for written, loose in {"007.0": "7", " A b\u00a0": "ab", "'+4470": "4470", "10.00": "10", "1.05": "1.05"}.items():
        assert loose_id(written) == duckdb.execute(f"select {sql}", [written]).fetchall()[0][0] == loose
