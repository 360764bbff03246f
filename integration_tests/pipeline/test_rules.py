"""A small hand-made shop on its first day: each customer is named for the rule or the dirt that they stand for."""

import csv

import duckdb
import pandas as pd
import pytest

from nextbest.nodes.publishing import publish_list

TODAY = "2026-06-15"
CROWD = [f"{number:05}" for number in range(1, 601)]
FORMULAS = ["=1+1", "@SUM(A1)", "-2+3", "+447700900001"]
EXPECTED = {
    "plain": {},
    "bereaved": {"offer": "suppressed", "service": "suppressed", "letter": "suppressed"},
    "widow": {"offer": "suppressed", "service": "suppressed", "letter": "suppressed"},
    "lives_with_conflict": {"offer": "suppressed", "service": "suppressed", "letter": "suppressed"},
    "odd_channel": {"offer": "suppressed", "service": "suppressed", "letter": "suppressed"},
    "no_post": {"letter": "suppressed"},
    "ended": {},
    "silent": {"offer": "no_consent", "service": "no_consent", "letter": "no_consent"},
    "withdrew": {"offer": "no_consent", "service": "no_consent"},
    "tired": {"offer": "fatigue", "service": "fatigue"},
    "rested": {},
    "counted_once": {"service": "cooldown, window_open"},
    "withheld": {"service": "cooldown, window_open", "letter": "fatigue"},
    "cooling": {"service": "cooldown"},
    "booked": {"service": "open_booking"},
    "cancelled": {},
    "far_away": {"offer": "out_of_stock", "service": "not_offered_at_site"},
    "big_spender": {"letter": "not_eligible"},
    "many_faults": {
        "offer": "suppressed, no_consent",
        "service": "suppressed, no_consent",
        "letter": "suppressed, no_consent",
    },
}
EVERYONE = [*EXPECTED, *CROWD, *FORMULAS, "dirty", "moved"]
HOUSEHOLDS = {"bereaved": "h1", "widow": "h1", "lives_with_conflict": "h2"}


def lines(header, rows):
    return "\n".join([header, *rows, ""])


FILES = {
    "actions": """action_id,channel,window_days,margin,contact_cost,outcome_category,cooldown_days,resource
offer,Email,7,20,0.1,food,,
service,email,14,50,0.2,service,30,bay
letter,post,7,20,1,post_order,,
""",
    "channels": "channel,max_contacts_per_fortnight,max_sends\nemail,2,\npost,1,20\n",
    "capacity": "resource,slots,site_id\nbay,1000,town\n",
    "stock": "action_id,site_id,units\noffer,town,5\noffer,far,0\n",
    "customers": lines(
        "customer_id,household_id,site_id,effective_at,loyalty band",
        [f"{name},{HOUSEHOLDS.get(name, '')},{'far' if name == 'far_away' else 'town'},,a" for name in EVERYONE]
        + ["conflict,h2,town,,a", "conflict,h2,far,,a", "moved,,town,2026-06-01,b", "moved,,town,2026-06-15,c"],
    ),
    "orders": lines(
        "customer_id,ordered_at,amount,order_id,line_id,loaded_at",
        [f"{name},2026-06-10,{5000 if name == 'big_spender' else 10},o{n},1," for n, name in enumerate(EVERYONE[:-2])]
        + [
            "dirty,2026-05-01,10,a,1,",
            "dirty,2026-05-01,20,a,2,",
            "dirty,2026-05-01,20,a,2,",  # an exact repeat
            "dirty,2026-05-03,-5,a,1,",  # a refund under its order's id
            "dirty,2026-05-10,0,b,1,",
            "dirty,2026-05-20,7,c,1,",
            "dirty,2026-05-20,8,c,1,",  # conflicts with the line above
            "dirty,2026-06-01,100,d,1,2026-06-15",  # loaded too late
            "dirty,2026-06-02,lots,e,1,",
            ",2026-06-03,30,f,1,",
        ],
    ),
    "consent": lines(
        "customer_id,purpose,granted,effective_at",
        [
            f"{name},{channel},yes,2026-01-01"
            for name in EVERYONE
            for channel in ("email", "post")
            if name not in ("silent", "many_faults")
        ]
        + ["withdrew,email,no,2026-06-15 07:00"],
    ),
    "suppressions": """customer_id,reason,starts_at,ends_at,channel
bereaved,bereavement,2026-06-15 09:00,,
conflict,bereavement,,,
odd_channel,complaint,,,ALL
no_post,complaint,,2026-06-15,post
ended,complaint,2026-01-01,2026-06-14,
many_faults,regulatory,,,
""",
    "assignments": """campaign_id,action_id,customer_id,assigned_at,treated
c1,service,counted_once,2026-06-10,1
c1,service,withheld,2026-06-10,0
c2,letter,withheld,2026-06-05,0
""",
    "contacts": """customer_id,channel,sent_at,action_id
tired,email,2026-06-02,
tired,email,2026-06-15 06:00,
rested,email,2026-06-01,
rested,email,2026-06-14,
counted_once,email,2026-06-11,
cooling,email,2026-05-17,service
""",
    "bookings": """customer_id,booked_at,booked_for,category,cancelled_at
booked,2026-06-15 08:00,2026-06-20,service,
cancelled,2026-06-01,2026-06-20,service,2026-06-05
""",
}


def first_day(workspace):
    (workspace.folder / "exports").mkdir()
    for name, text in FILES.items():
        (workspace.folder / f"exports/{name}.csv").write_text(text)
    return workspace.build()


@pytest.fixture(scope="module")
def shop(shared_build):
    return shared_build(
        "rules",
        first_day,
        as_of=TODAY,
        input_dir="exports",
        static_features=["loyalty band"],
        eligibility={"letter": "total_spend < 1000"},
        test_size=100,
    )


def append(workspace, table, *rows):
    with (workspace.folder / f"exports/{table}.csv").open("a") as file:
        file.writelines(f"{row}\n" for row in rows)


def test_each_rule_excludes_whom_it_should_and_every_reason_is_given(shop):
    excluded = shop.sql("select * from candidates where excluded_because is not null")
    found = {
        name: dict(zip(rows.action_id, rows.excluded_because, strict=True))
        for name, rows in excluded.groupby("customer_id")
    }
    assert found == {name: reasons for name, reasons in EXPECTED.items() if reasons}


def test_dirty_orders_are_netted_collapsed_or_rejected(shop):
    features = shop.table("customer_features").set_index("customer_id")
    dirty = features.loc["dirty"]
    assert (dirty.order_count, dirty.total_spend, dirty.days_since_last_order) == (2, 25, 36)
    rejected = shop.sql("select reason from rejected_rows where table_name = 'orders'").reason.str[:12]
    assert sorted(rejected) == ["amount is no", "conflicts wi", "conflicts wi", "exact repeat", "guest"]
    assert shop.sql("select guest_rows from input_summary where table_name = 'orders'").guest_rows.item() == 1
    assert features.loyalty_band["moved"] == "b"
    assert not [name for name in features if any(word in name for word in ("vehicle", "mot", "bike", "fuel"))]


def test_with_no_history_each_action_gets_a_capped_test_and_no_invented_uplift(shop):
    assert set(shop.table("action_evidence").verdict) == {"untested"}
    assert shop.table("customer_scores")[["uplift", "expected_value"]].isna().all(axis=None)
    decisions = shop.table("decisions")
    assert set(decisions.chosen_by) == {"explore"}
    power = shop.table("test_power").set_index("action_id")
    assert power.enrolled.to_dict() == decisions[decisions.arm != "holdout"].action_id.value_counts().to_dict()
    assert power.enrolled[["offer", "service"]].between(80, 100).all()
    assert power.read_out_on.astype(str).to_dict() == {
        "offer": "2026-06-22",
        "service": "2026-06-29",
        "letter": "2026-06-22",
    }
    assert power.detectable_effect["offer"] == pytest.approx(2.8 * (0.09 * 4 / power.enrolled["offer"]) ** 0.5)
    # The cap on sends thins the letter's test, and its logged chance of selection says by how much.
    letters = decisions[decisions.action_id == "letter"]
    assert (letters.arm == "treated").sum() == 20
    assert (1 / letters.selection_probability).sum() == pytest.approx(len(EVERYONE), rel=0.35)


def test_a_rerun_changes_nothing_and_a_new_suppression_drops_only_that_household(shop, tmp_path):
    workspace = shop.copy(tmp_path)
    before, log = (workspace.output / "contact_list.csv").read_text(), workspace.sql("from decisions order by 1")
    gone = workspace.sql("select min(customer_id) as id from contact_list where customer_id like '0%'").id.item()
    append(workspace, "suppressions", f"{gone},bereavement,,,")
    workspace.build("--full-refresh", "--select", "+published_list")
    after = (workspace.output / "contact_list.csv").read_text()
    assert after.splitlines() == [line for line in before.splitlines() if f'"{gone}"' not in line]
    assert len(after) < len(before)
    pd.testing.assert_frame_equal(workspace.sql("from decisions order by 1"), log)


def test_untrustworthy_inputs_each_block_publishing(shop, tmp_path):
    workspace = shop.copy(tmp_path)
    (workspace.folder / "exports/consent.csv").unlink()
    run = workspace.attempt("run", "--select", "+published_list", as_of="2026-07-15")
    assert run.failed() == ["recorded_history"]
    for words in ("There is no consent table", "orders feed is stale"):
        assert words in run.log
    assert not (workspace.output / "contact_list.csv").exists()
    assert len(workspace.table("decisions")) == len(shop.table("decisions"))


def test_a_bad_suppression_row_or_many_bad_orders_stop_the_run(shop, tmp_path):
    workspace = shop.copy(tmp_path)
    append(workspace, "suppressions", "plain,bereavement,someday,,")
    append(workspace, "orders", *[f"plain,2026-06-01,n/a,bad{n},1," for n in range(30)])
    run = workspace.attempt("run", "--select", "+current_customers")
    assert run.failed() == ["current_customers"]
    assert "No row of suppressions may be dropped" in run.log
    assert "orders.csv: 33 of" in run.log


def test_reconciliation_notices_a_lost_order(shop, tmp_path):
    workspace = shop.copy(tmp_path)
    workspace.sql("delete from staged_orders where customer_id = 'plain'")
    workspace.sql("update input_summary set rows_kept = rows_kept - 1 where table_name = 'orders'")
    run = workspace.attempt("test", "--select", "every_input_row_is_kept_or_rejected", "revenue_reconciles")
    assert run.failed() == ["every_input_row_is_kept_or_rejected", "revenue_reconciles"]


def test_ids_cannot_run_as_formulas_and_otherwise_arrive_intact(shop, tmp_path):
    workspace = shop.copy(tmp_path)
    ids = [*FORMULAS, "00123", "12E3", 'a,"b"']
    values = ", ".join(f"('{name}')" for name in ids)
    with duckdb.connect(workspace.database) as connection:
        settings, run, decisions = map(connection.table, ["run_settings", "this_run", "decisions"])
        messages = connection.sql(
            f"select *, 1 as expected_value, 1 as decision_id from (values {values}) t (customer_id)"
        )
        publish_list(connection, settings, run, messages, decisions)
    with (workspace.output / "contact_list.csv").open(newline="") as file:
        written = {row["customer_id"] for row in csv.DictReader(file)}
    assert written == {"'=1+1", "'@SUM(A1)", "'-2+3", "+447700900001", "00123", "12E3", 'a,"b"'}
    assert set(pd.read_parquet(workspace.output / "tables/contact_list.parquet").customer_id) == set(ids)
