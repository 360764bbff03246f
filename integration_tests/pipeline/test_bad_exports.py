"""Exports that are wrong in ways that no single row shows."""

import pandas as pd
import pytest

TODAY = pd.Timestamp("2026-06-15")


def blocked_because(model_sql):
    return " ".join(model_sql.run("input_checks").message)


@pytest.mark.parametrize(
    ("ids", "words"),
    [
        (["00000001", "x", "y"], ""),
        (["00000001", "x@example.test", "y@example.test"], "suppressions: 2 of 3 ids match no customer"),
        ([f"crm-{number}" for number in range(20)], "suppressions: 20 of 20 ids match no customer"),
    ],
)
def test_suppressions_with_another_kind_of_id_block_publishing(model_sql, ids, words):
    model_sql.give(staged_suppressions=pd.DataFrame({"customer_id": ids})).run("bars", "barred_ids", "unmatched_ids")
    assert blocked_because(model_sql).partition(",")[0] == words


def test_a_new_salt_blocks_publishing(model_sql):
    model_sql.give(run_settings=model_sql.run("run_settings").assign(salt="new"))
    assert "set it back" in blocked_because(model_sql)


def test_a_misspelt_name_blocks_and_an_unknown_one_warns(model_sql):
    actions = model_sql.run("staged_actions").replace(
        {"resource": {"mot_bay": "mot bays"}, "outcome_category": {"mot": "tyres"}}
    )
    names = model_sql.give(staged_actions=actions).run("unmatched_names").fillna("")
    assert dict(zip(names.name, names.near_match, strict=True)) == {"mot bays": "mot_bay", "tyres": ""}
    assert blocked_because(model_sql) == "The resource mot bays matches nothing, but mot_bay does. Spell them alike."


def test_a_correction_reaches_settled_months_and_a_rolling_export_keeps_them(model_sql):
    before = (
        model_sql.run("measured_months", "fresh_months", "incrementality")
        .set_index(["action_id", "month"])
        .sort_index()
    )
    orders, october = model_sql.run("staged_orders"), ("bike_service", pd.Timestamp("2025-10-01"))
    assert model_sql.run("measured_months").set_index(["action_id", "month"]).is_kept[october]

    model_sql.give(staged_orders=orders[orders.ordered_on >= "2026-01-01"])
    rolled = model_sql.run("orders_feed", "campaigns", "measured_months", "fresh_months", "incrementality")
    assert rolled.set_index(["action_id", "month"]).incremental_profit[october] == before.incremental_profit[october]

    model_sql.give(staged_orders=orders[(orders.ordered_on.dt.month != 10) | (orders.ordered_on.dt.day % 2 == 0)])
    corrected = model_sql.run("orders_feed", "campaigns", "measured_months", "fresh_months", "incrementality")
    assert corrected.set_index(["action_id", "month"]).effect[october] != before.effect[october]


def test_a_targeted_campaign_marked_as_randomised_is_never_measured_profit(model_sql):
    rows = model_sql.run("training_set").query("action_id == 'brand_newsletter'")
    model_sql.give(training_set=rows.assign(treated=rows.feature__orders_365d > 2))
    assert "Set randomised to false" in model_sql.run("feature_screen").message.dropna().iloc[0]

    assignments = model_sql.run("all_assignments").query("action_id == 'app_push'")
    keen = model_sql.run("features_rfm").query("orders_365d > 4").customer_id
    model_sql.give(
        all_assignments=assignments.assign(
            randomised=True, treated=assignments.customer_id.isin(keen), campaign_id="one"
        )
        .assign(assigned_at=TODAY - pd.Timedelta(days=40), assigned_on=TODAY - pd.Timedelta(days=40))
        .drop_duplicates("customer_id")
    )
    assert model_sql.run("campaigns", "measured_months", "fresh_months").effect.isna().tolist() == [True]


def test_policy_values_are_withdrawn_when_margins_change(model_sql):
    assert len(model_sql.run("latest_policy_estimates", "policy_value")) == 5
    model_sql.give(staged_actions=model_sql.run("staged_actions").assign(margin=1))
    assert model_sql.run("latest_policy_estimates", "policy_value").empty


def test_a_voided_day_teaches_nothing(model_sql):
    model_sql.give(run_settings=model_sql.run("run_settings").assign(as_of=TODAY + pd.Timedelta(days=40)))
    assert model_sql.run("all_assignments").is_own.any()
    model_sql.give(control_log=pd.DataFrame([{"scope": "day", "subject": "2026-06-15", "run_number": 1}]))
    assert not model_sql.run("all_assignments").is_own.any()


def test_a_retention_offer_is_costed_on_those_who_stay(model_sql):
    churn = model_sql.run("action_policies").query("action_id == 'club_renewal'").assign(margin=-40)
    scores = model_sql.give(action_policies=churn).run("customer_scores")
    expected = -40 * scores.uplift - 0.85 - 4 * (1 - scores.outcome_if_treated)
    assert scores.expected_value.tolist() == pytest.approx(expected.tolist())
