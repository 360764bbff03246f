"""Retraining, promotion, decay and the guardrails: each rule's own SQL on planted cases."""

from datetime import timedelta

import false_pauses
import numpy as np
import pandas as pd
import pytest

TODAY = pd.Timestamp("2026-06-15")
ACTION = "bike_service"


def settings(model_sql, **changes):
    model_sql.give(run_settings=model_sql.run("run_settings").assign(**changes))
    model_sql.give(orders_feed=pd.DataFrame({"trusted_until": [TODAY + timedelta(35)]}))


def fit_reasons(model_sql):
    model_sql.run("action_definitions", "incumbent_models")
    return model_sql.run("retrain_plan").dropna(subset="fit_reason").set_index("action_id").fit_reason.to_dict()


@pytest.mark.parametrize(
    ("days", "retrain", "reasons"),
    [
        (0, "auto", set()),
        (29, "auto", set()),
        (30, "auto", {"monthly"}),
        (36, "auto", set()),
        (1, "now", {"requested"}),
    ],
)
def test_retraining_is_monthly_or_on_request_and_never_otherwise(model_sql, days, retrain, reasons):
    settings(model_sql, as_of=TODAY + timedelta(days), retrain=retrain)
    assert set(fit_reasons(model_sql).values()) == reasons


def test_drift_or_a_changed_attribution_rule_refits_that_action_alone(model_sql):
    settings(model_sql, as_of=TODAY + timedelta(1))
    actions = model_sql.run("staged_actions")
    actions.loc[actions.action_id == "mot_reminder", "attribution_rule"] = "conversion in orders mot within 21 days"
    model_sql.give(staged_actions=actions, incumbent_drift=pd.DataFrame([{"action_id": ACTION, "status": "retrain"}]))
    assert fit_reasons(model_sql) == {ACTION: "drift", "mot_reminder": "no model for this definition"}


def test_a_model_is_not_reused_on_other_input(model_sql):
    campaigns = model_sql.run("campaigns")
    model_sql.give(campaigns=campaigns.assign(n_treated=campaigns.n_treated + 1))
    assert list(fit_reasons(model_sql).values()) == ["no model for this definition"] * 7


def contest(model_sql, challenger, incumbent, **evidence):
    """The gate on 20,000 unseen rows. Each model is a function from the true uplift to its prediction."""
    random = np.random.default_rng(0)
    uplift, treated = random.uniform(0, 0.3, 20_000), random.random(20_000) < 0.5
    outcome = random.random(20_000) < 0.1 + treated * uplift
    rows = pd.DataFrame({"row_id": range(20_000), "treated": treated, "outcome": outcome})
    rows = rows.assign(
        household_id=rows.row_id, action_id=ACTION, weight=1, m1=0.25, effect=np.where(treated, 2, -2) * (outcome - 0.1)
    )
    scores = [
        rows[["row_id"]].assign(
            scored_action_id=ACTION,
            candidate=name,
            uplift=predicted,
            outcome_if_control=0.1,
            outcome_if_treated=0.1 + predicted,
        )
        for name, predicted in (("challenger", challenger(uplift)), ("incumbent", incumbent(uplift)))
    ]
    model_sql.give(
        evidence_rows=rows,
        gate_scores=pd.concat(scores),
        challenger_models=pd.DataFrame([{"action_id": ACTION, "model_version": "new", "incumbent_version": "old"}]),
        model_evidence=pd.DataFrame([{"model_version": "new", "verdict": "ranks", "is_calibrated": True} | evidence]),
    )
    return model_sql.run("gate_estimates").set_index("subject"), model_sql.run("promotion_gate").iloc[0]


def exact(uplift):
    return uplift


def noisy(uplift):
    return np.where(np.arange(len(uplift)) % 2, uplift, uplift[::-1])


def test_a_challenger_that_wins_on_all_four_is_promoted(model_sql):
    gains, gate = contest(model_sql, exact, noisy)
    assert gate.promoted
    assert (gains.estimate > 1.96 * gains.std_error).all()
    # Half of a uniform uplift's Qini, 0.3 / 12, is lost by scrambling half of the scores.
    assert gains.estimate["qini"] == pytest.approx(0.0125, abs=3 * gains.std_error["qini"])


@pytest.mark.parametrize(
    ("challenger", "incumbent", "evidence", "why"),
    [
        (noisy, exact, {}, "it did not win on holdout_revenue, log_loss, qini, top_decile_lift"),
        (lambda uplift: 2.5 * uplift, noisy, {}, "it did not win on log_loss"),
        (exact, noisy, {"is_calibrated": False}, "it failed the calibration gate"),
    ],
    ids=["worse", "better ranks but worse probabilities", "miscalibrated"],
)
def test_any_other_challenger_is_refused_with_the_reason(model_sql, challenger, incumbent, evidence, why):
    gate = contest(model_sql, challenger, incumbent, **evidence)[1]
    assert (gate.promoted, gate.promotion_reason) == (False, why)


def test_decay_pauses_a_collapsed_action_soon_and_leaves_a_healthy_one(model_sql):
    assert set(model_sql.run("uplift_decay").status) == {"insufficient_data"}
    random = np.random.default_rng(0)
    assert false_pauses.first_pause(model_sql, random, 2_000, kept=0) <= 4
    assert model_sql.run("new_controls")[["scope", "subject", "event"]].to_numpy().tolist() == [
        ["decay", ACTION, "pause"]
    ]
    assert false_pauses.first_pause(model_sql, random, 1_000) is None


@pytest.mark.parametrize(
    ("rows", "rate", "status"), [(100, 0.5, "insufficient_data"), (4000, 0.2, "ok"), (4000, 0.3, "miscalibrated")]
)
def test_calibration_is_judged_on_the_last_four_weeks_of_closed_windows(model_sql, rows, rate, status):
    random = np.random.default_rng(0)
    recent = pd.DataFrame({"outcome": random.random(rows) < rate, "days_since_close": 27})
    older = pd.DataFrame({"outcome": np.ones(rows, bool), "days_since_close": 28})
    outcomes = pd.concat([recent, older]).assign(
        action_id=ACTION, treated=True, scale="probability", household_id=range(2 * rows)
    )
    model_sql.give(recent_outcomes=outcomes.assign(outcome_if_treated=random.uniform(0.19, 0.21, 2 * rows)))
    assert model_sql.run("calibration_drift").set_index("subject").status[ACTION] == status


def sends(model_sql, n, event, reacting, policies=("only",)):
    log = pd.DataFrame({"customer_id": range(n), "decision_id": range(n)})
    model_sql.give(
        decision_log=log.assign(as_of=TODAY - timedelta(3), channel="sms", arm="treated"),
        staged_events=log[["customer_id"]][:reacting].assign(
            event=event, channel="sms", occurred_at=TODAY - timedelta(2), known_on=TODAY - timedelta(2)
        ),
        policy_log=pd.DataFrame(
            {"policy_id": policies, "as_of": [TODAY - timedelta(9 - day) for day in range(len(policies))]}
        ),
    )
    statuses = model_sql.run("bars", "barred_ids", "opt_outs", "guardrails").set_index(["monitor", "subject"]).status
    return statuses, model_sql.run("new_controls")[["scope", "subject", "event", "version"]].fillna(
        ""
    ).to_numpy().tolist()


def test_guardrails_need_evidence_and_then_revert_or_stop(model_sql):
    statuses, events = sends(model_sql, 1000, "unsubscribe", 12)
    assert (statuses["unsubscribe_rate", "sms"], statuses["unsubscribe_rate", "post"], events) == (
        "ok",
        "insufficient_data",
        [],
    )
    assert sends(model_sql, 1000, "unsubscribe", 40)[1] == [["channel", "sms", "stop", ""]]
    assert sends(model_sql, 1000, "complaint", 15, ["first", "second", "third"])[1] == [
        ["policy", "all", "revert", "second"]
    ]

    reverted = [{"scope": "policy", "subject": "all", "event": "revert", "as_of": TODAY - timedelta(5)}]
    model_sql.give(earlier_controls=pd.DataFrame(reverted))
    assert sends(model_sql, 1000, "complaint", 15, ["first", "second", "first"])[1] == [["channel", "sms", "stop", ""]]


def test_too_many_contacts_from_all_systems_breach_the_guardrail(model_sql):
    model_sql.give(recent_contacts=pd.DataFrame({"was_sent": True, "days_ago": np.full(61_000, 7)}))
    statuses, events = sends(model_sql, 1000, "unsubscribe", 0)
    assert (statuses["contacts_per_week", "sms"], events) == ("breach", [["channel", "sms", "stop", ""]])


def test_a_revert_restores_models_and_settings_but_never_loosens_todays(model_sql):
    registry = model_sql.run("model_registry")
    newer = registry.assign(model_version=registry.model_version + "b", fit_number=2)
    old = registry[["action_id", "model_version"]].assign(policy_id="old", as_of=TODAY, budget=500, control_share=0.3)
    model_sql.give(model_registry=pd.concat([registry, newer]), policy_log=old)
    assert set(model_sql.run("champion_models").model_version) == set(newer.model_version)

    model_sql.give(controls=pd.DataFrame([{"scope": "policy", "event": "revert", "version": "old"}])).run(
        "reverted_policy"
    )
    assert set(model_sql.run("champion_models").model_version) == set(registry.model_version)
    for today, used in ((9000, 500), (100, 100)):
        settings(model_sql, budget=today)
        assert model_sql.run("policy_settings")[["budget", "control_share"]].to_numpy().tolist() == [[used, 0.3]]


def test_a_window_longer_than_the_history_is_exempt_from_drift(model_sql):
    assert "orders_365d" not in set(model_sql.run("drift_exemptions").feature)
    model_sql.give(orders_feed=pd.DataFrame({"first_order_on": [TODAY - timedelta(200)]}))
    exempt = set(model_sql.run("drift_exemptions").feature)
    assert {"orders_365d", "total_spend"} < exempt
    assert "orders_91d" not in exempt


def test_other_systems_alone_cannot_stop_our_channels(model_sql):
    model_sql.give(recent_contacts=pd.DataFrame({"was_sent": True, "days_ago": np.full(90_000, 7)}))
    assert sends(model_sql, 1000, "unsubscribe", 0)[1] == []


def test_a_doubtful_launch_does_not_shelter_a_dead_action(model_sql):
    random = np.random.default_rng(0)
    launch = false_pauses.launch(random)
    model_sql.give(
        estimate_log=launch.assign(std_error=launch.estimate / 2),
        model_registry=pd.DataFrame([{"model_version": "v", "verdict": "average_only"}]),
        recent_outcomes=false_pauses.decisions(random, 4_000, kept=0).drop(columns="week").assign(days_since_close=0),
    )
    assert model_sql.run("uplift_decay").query("status == 'decayed'").monitor.tolist() == ["lift_decay"]
