"""Each analysis, compiled by dbt and checked against a figure worked out another way."""

import os
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse
from workspace import ROOT

LOG, POLICIES = "main_demo_state.decision_log", "main_demo_state.policy_log"
CUSTOMER, EXTRA = "o'brien", 100


@pytest.fixture(scope="module")
def queries(demo, tmp_path_factory):
    workspace = demo.copy(tmp_path_factory.mktemp("analyses"))
    given = {"NEXTBEST_CUSTOMER": CUSTOMER, "NEXTBEST_EXTRA_BUDGET": str(EXTRA), "NEXTBEST_PERIOD": "2026-03"}
    with mock.patch.dict(os.environ, given):
        workspace.dbt("compile", "--select", "resource_type:analysis")
    return {path.stem: path.read_text() for path in workspace.folder.glob("target/compiled/nextbest/analyses/*.sql")}


@pytest.fixture
def ask(demo, queries):
    """Run an analysis on the demo after some changes, which are rolled back as the connection closes."""
    return lambda name, changes="": demo.sql(f"begin; {changes}; {queries[name]}")


@pytest.fixture(scope="module")
def sent(demo):
    return pd.read_csv(demo.output / "contact_list.csv", dtype=str)


def test_every_analysis_runs_and_is_described(ask, queries, manifest):
    assert set(queries) == {path.stem for path in (ROOT / "analyses").glob("*.sql")}
    for name in queries:
        assert len(ask(name).columns) > 1
        assert manifest["nodes"][f"analysis.nextbest.{name}"]["description"]


@pytest.mark.parametrize(
    ("whom", "why"),
    [
        ("contact_list", "On the list"),
        ("decisions where arm = 'control'", "Chosen, then withheld at random"),
        ("decisions where arm = 'holdout'", "Chosen, but the household is in the permanent holdout"),
        ("candidates where excluded_because = 'no_consent'", "Excluded: no_consent"),
    ],
)
def test_customer_is_explained(demo, ask, whom, why):
    customer_id, action_id = demo.sql(f"select customer_id, action_id from {whom} order by all limit 1").iloc[0]
    renamed = "; ".join(
        f"update {table} set customer_id = 'o''brien' where customer_id = '{customer_id}'"
        for table in ["candidates", "model_scores", "audience", "contact_list", LOG]
    )
    answer = ask("why_was_this_customer_contacted", renamed).set_index("action_id")
    assert list(answer.customer_id) == [CUSTOMER] * len(demo.table("staged_actions"))
    assert answer.why[action_id].startswith(why)


def test_earnings_are_the_sum_of_the_months(demo, ask):
    months = demo.table("incrementality").dropna().groupby("action_id").incremental_profit.sum()
    answer = ask("what_did_we_earn").set_index("measure")
    assert answer.incremental_profit.to_dict() == pytest.approx(months.to_dict())
    for low, high, finding in [(1, 9, "a profit"), (-9, -1, "a loss"), (-1, 9, "cannot tell yet")]:
        planted = f"update incrementality_to_date set incremental_profit_low = {low}, incremental_profit_high = {high}"
        assert set(ask("what_did_we_earn", planted).finding) == {finding}


def test_more_budget_buys_nothing_where_none_is_set(ask):
    assert list(ask("what_would_more_budget_buy").loc[0, ["profit_at_least", "profit_at_most"]]) == [0, 0]


def test_gain_from_more_budget_brackets_a_linear_programme(demo, queries, tmp_path):
    workspace = demo.copy(tmp_path)
    workspace.sql(f"update run_settings set budget = 800; delete from {LOG}")
    workspace.dbt("run", "--select", "policy_settings+,+limit_use", "allocation_summary")
    options = workspace.sql("select * from allocation_options where not is_withheld")
    limits = workspace.sql("select * from open_limits order by limit_number")
    bookings = options.expected_bookings
    usage = {"budget": options.expected_cost, "sends": 1.0, "pool": bookings, "site": bookings}
    drawn = [
        sum((options[f"{kind}_limit"] == number).fillna(False).astype(float) * used for kind, used in usage.items())
        for number in limits.limit_number
    ]
    households = pd.factorize(options.household_id)[0]
    one_each = sparse.csr_array((np.ones(len(options)), (households, np.arange(len(options)))))
    best = optimize.linprog(
        -options.expected_value,
        sparse.vstack([np.array(drawn), one_each]),
        np.r_[limits.remaining + EXTRA * (limits.kind == "budget"), np.ones(one_each.shape[0])],
    )
    gain = -best.fun - workspace.table("allocation_summary").allocated_value[0]
    answer = workspace.sql(queries["what_would_more_budget_buy"]).iloc[0]
    assert 0.6 * gain < answer.profit_at_least <= gain <= answer.profit_at_most < 1.4 * gain
    assert 0 < answer.extra_spent < EXTRA + 1


def test_holdout_costs_what_its_messages_were_worth(demo, ask):
    decisions = pd.read_parquet(demo.output / "tables/decisions.parquet")
    worth = decisions.groupby("arm").expected_value.sum().drop("treated")
    answer = ask("what_does_the_holdout_cost").set_index("arm")
    assert answer.predicted_profit_forgone.to_dict() == pytest.approx(worth.to_dict())


def test_results_come_when_the_windows_close(ask):
    answer = ask("when_will_we_know").set_index("action_id").all_results_on
    assert (answer["mot_reminder"], answer["club_upgrade"]) == (pd.Timestamp("2026-06-29"), pd.Timestamp("2026-07-15"))


def test_change_in_the_list_is_accounted_for(ask, sent):
    last_week = f"""
        insert into {POLICIES} select * replace (as_of - 7 as as_of, 500 as budget) from {POLICIES};
        insert into {LOG} select * replace (as_of - 7 as as_of) from {LOG}
        where arm = 'treated' order by decision_id limit 10;
        insert into {LOG} by name
        select customer_id, action_id, as_of - 7 as as_of, 'old' as decision_id, 'treated' as arm
        from candidates where excluded_because = 'no_consent' limit 3
    """
    answer = ask("why_did_the_list_change", last_week)
    counts = answer.dropna().groupby("change").customers.sum().to_dict()
    assert counts == {"stayed": 10, "left": 3, "joined": len(sent) - 10}
    assert set(answer.reason[answer.change == "left"]) == {"no_consent"}
    assert list(answer.reason[answer.change == "policy"]) == ["budget: 500.0 to none"]


def test_only_a_planted_message_to_a_suppressed_household_is_found(demo, ask):
    assert "on a list" not in set(ask("did_anyone_suppressed_get_through").found)
    suppressed, housemate = demo.sql("""
        select s.customer_id, other.customer_id as housemate
        from staged_suppressions as s
        join current_customers as own on s.customer_id = own.customer_id
        join current_customers as other on own.household_id = other.household_id
            and own.customer_id <> other.customer_id
        where s.channel is null and s.ends_on is null and s.known_on < date '2026-06-01' order by all limit 1
    """).iloc[0]
    planted = f"""
        insert into {LOG} (customer_id, channel, as_of, arm) values
        ('{housemate}', 'sms', '2026-06-10', 'treated'), ('{housemate}', 'sms', '2026-06-11', 'control'),
        ('{housemate}', 'sms', '2001-01-01', 'treated')
    """
    found = ask("did_anyone_suppressed_get_through", planted).query("found == 'on a list'")
    assert set(zip(found.customer_id, found.sent_on, strict=True)) == {(housemate, pd.Timestamp("2026-06-10"))}
    assert list(found.on_file[found.suppressed_customer_id == suppressed])[:1] == ["before"]


def test_erased_and_departed_customers_suppressions_are_searched_too(ask):
    planted = f"""
        insert into seen_households (customer_id, household_id) values ('departed', 'h1');
        insert into suppressions_on_file (customer_id, household_id) values ('departed', null), (null, 'h2');
        insert into {LOG} (customer_id, household_id, channel, as_of, arm)
        select 'of ' || home, home, 'sms', '2026-06-10', 'treated' from unnest(['h1', 'h2', 'h3']) as homes (home)
    """
    found = ask("did_anyone_suppressed_get_through", planted).query("found == 'on a list'")
    assert sorted(found.customer_id) == ["of h1", "of h2"]


def test_groups_contact_rates_are_those_of_the_published_list(demo, ask, sent):
    people = demo.sql(
        "select distinct customer_id, extra_gender from staged_customers semi join audience using (customer_id)"
    )
    rates = people.customer_id.isin(sent.customer_id).groupby(people.extra_gender).mean()
    answer = ask("is_any_group_left_out").query("attribute == 'gender'").set_index("protected_group")
    assert answer.contact_rate.to_dict() == pytest.approx(rates.to_dict())


def test_marchs_list_is_marchs_treated_decisions(ask):
    planted = f"""
        insert into {LOG} (customer_id, as_of, arm) values
        ('a', '2026-02-28', 'treated'), ('b', '2026-03-01', 'treated'),
        ('c', '2026-03-09', 'control'), ('d', '2026-03-31', 'treated'), ('e', '2025-03-09', 'treated')
    """
    assert list(ask("what_was_an_earlier_list", planted).customer_id) == ["b", "d"]
