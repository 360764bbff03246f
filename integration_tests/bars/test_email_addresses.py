"""A shop whose ids are e-mail addresses, with a mailing service's list of those who unsubscribed."""

import shutil
from types import SimpleNamespace

import pandas as pd
import pyarrow.parquet as pq
import pytest
from small_shop import FIRST_DAY, barred, clean_export, listed, rows, write
from workspace import Workspace

from nextbest.cli import main

BUYERS = [f"person{number}@example.test" for number in range(300)]
READERS = [f"reader{number}@example.test" for number in range(100)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    shop = Workspace(tmp_path_factory.mktemp("addresses"), input_dir="export", as_of=FIRST_DAY, waive=["consent"])
    shop.settings["values"] = {"orders": {"customer_id": ["Guest"]}}
    typed = [*BUYERS, *map(str.capitalize, BUYERS[::3]), *map(str.upper, BUYERS[::7]), "guest", "GUEST"]
    export = {
        "orders": rows(typed, ordered_at="2025-11-01", amount=10),
        "suppressions": rows([*map(str.title, BUYERS[:60]), *READERS]),
        "actions": clean_export()["actions"],
    }
    write(shop, export)
    return SimpleNamespace(shop=shop, export=export, run=shop.build())


def test_an_address_is_one_person_in_any_case(built):
    features = built.shop.table("customer_features").set_index("customer_id")
    assert sorted(features.index) == sorted(BUYERS)
    assert features.order_count[BUYERS[:4]].tolist() == [3, 1, 1, 2]
    assert listed(built.shop).customer_id.is_unique


def test_a_suppression_needs_only_an_id_and_may_be_for_somebody_who_never_bought(built):
    assert barred(built.shop) == set(BUYERS[:60])
    assert len(listed(built.shop)) > 30
    assert built.run.warned() == []


def holding(shop, address):
    found = set()
    for path in shop.folder.rglob("*"):
        if path.is_file() and "export" not in path.parts:
            values = pq.read_table(path).to_pandas().to_csv().encode() if path.suffix == ".parquet" else b""
            if address.encode() in (path.read_bytes() + values).lower():
                found.add(path.name)
    return found


def test_erasure_reaches_the_logs_the_dated_lists_and_a_draft(built):
    shop, address = built.shop, listed(built.shop).customer_id[0]
    for draft in ("what_if/draft", "output/draft"):
        shutil.copytree(shop.output, shop.folder / draft)
    write(shop, built.export | {"suppressions": pd.DataFrame({"customer_id": ["x"], "starts_at": [address.upper()]})})
    assert address.upper() in shop.attempt("run", "--select", "+run_settings").log
    assert holding(shop, address) >= {"dbt.log", "run_results.json", f"{FIRST_DAY}.csv", "contact_list.csv"}
    assert main(["erase", address.title(), READERS[0], "--database", str(shop.database)]) == 0
    assert holding(shop, address) == holding(shop, READERS[0]) == set()
    assert "[erased]" in (shop.folder / "logs/dbt.log").read_text()
