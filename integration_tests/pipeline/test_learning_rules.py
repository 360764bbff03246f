"""Which rows are learnt from, tested on and watched, and what a score is called."""

from datetime import timedelta

import false_pauses
import numpy as np
import pandas as pd
import pytest

TODAY = pd.Timestamp("2026-06-15")
ACTION = "bike_service"


def ago(days):
    return TODAY - timedelta(days)


def campaign(name, days_ago, treated=10, control=10, randomised=True):
    return pd.DataFrame({"treated": [True] * treated + [False] * control}).assign(
        action_id=ACTION, campaign_id=name, assigned_on=ago(days_ago), randomised=randomised, is_own=False
    )


def used(model_sql, *campaigns):
    return set(model_sql.give(all_assignments=pd.concat(campaigns)).run("campaigns").query("is_used").campaign_id)


@pytest.fixture
def action(model_sql):
    """Leaves one action, with a window of ten days."""
    actions = model_sql.run("staged_actions").query("action_id == @ACTION").assign(window_days=10)
    model_sql.give(staged_actions=actions)
    return actions.iloc[0]


@pytest.mark.parametrize(
    ("treated", "control", "expected"),
    [(1000, 1000, {"trial"}), (999, 1000, {"trial", "targeted"}), (1000, 999, {"trial", "targeted"})],
)
def test_a_thousand_randomised_rows_in_each_arm_replace_observational_ones(model_sql, treated, control, expected):
    campaigns = campaign("trial", 90, treated, control), campaign("targeted", 90, randomised=False)
    assert used(model_sql, *campaigns, campaign("still open", 1)) == expected


@pytest.mark.parametrize(("paused_ago", "fit_reason"), [(9, None), (10, "no model for this definition")])
def test_a_decayed_action_loses_its_model_and_is_refitted_on_recent_rows_once_its_test_closes(
    model_sql, action, paused_ago, fit_reason
):
    def has_decayed(trained_on):
        model_sql.give(model_registry=model.assign(trained_on=trained_on))
        return model_sql.run("incumbent_models", "champion_models", "action_policies").has_decayed.item()

    campaigns = campaign("outdated", paused_ago + 39), campaign("recent", paused_ago + 38)
    assert used(model_sql, *campaigns) == {"outdated", "recent"}
    model = model_sql.run("action_definitions")[["action_id", "definition", "witness"]].assign(
        model_version="v", promoted=True, witness_treated=10, witness_control=10
    )
    assert not has_decayed(ago(20))

    model_sql.give(controls=pd.DataFrame([{"scope": "decay", "subject": ACTION, "as_of": ago(paused_ago)}]))
    assert used(model_sql, *campaigns) == {"recent"}
    assert model_sql.run("action_definitions").paused_until.item() == ago(paused_ago - 10)
    assert has_decayed(ago(20))
    assert model_sql.run("retrain_plan").fit_reason.dropna().tolist() == ([fit_reason] if fit_reason else [])
    assert has_decayed(TODAY) == (fit_reason is None)


@pytest.mark.parametrize(("reversed_", "decayed"), [(False, []), (True, ["qini_decay"])])
def test_qini_decay_fires_when_the_ranking_fails_and_the_lift_holds(model_sql, reversed_, decayed):
    random = np.random.default_rng(0)
    uplift, treated = random.uniform(0, 0.3, 6_000), random.random(6_000) < 0.5
    truth = 0.3 - uplift if reversed_ else uplift
    rows = pd.DataFrame({"uplift": uplift, "treated": treated, "outcome": random.random(6_000) < 0.1 + treated * truth})
    model_sql.give(
        estimate_log=false_pauses.launch(random).assign(estimate=0.025, predicted=0.025, std_error=0.002),
        model_registry=pd.DataFrame([{"model_version": "v", "verdict": "ranks"}]),
        recent_outcomes=rows.assign(outcome_if_control=0.1, outcome_if_treated=0.1 + uplift, probability=0.5)
        .assign(action_id=ACTION, model_version="v", household_id=rows.index, direction=1)
        .assign(selection_probability=1, days_since_close=0),
    )
    readings = model_sql.run("uplift_decay").query("subject == @ACTION").set_index("monitor")
    assert readings.index[readings.status == "decayed"].tolist() == decayed
    assert readings.value.to_dict() == pytest.approx({"qini_decay": -1 if reversed_ else 1, "lift_decay": 1}, abs=0.3)


@pytest.mark.parametrize(("trained_through", "gate_from"), [(60, 40), (40, 30), (30, 20), (20, None)])
def test_the_gate_is_the_later_half_of_the_rows_that_the_incumbent_never_saw(model_sql, trained_through, gate_from):
    days = [60] * 100 + [40] * 5 + [30] * 2 + [20] + [10] * 50
    incumbent = {"action_id": ACTION, "model_version": "v", "verdict": "ranks", "trained_through": ago(trained_through)}
    rows = pd.DataFrame({"action_id": ACTION, "assigned_on": map(ago, days), "is_trimmed": np.equal(days, 10)})
    plan = model_sql.give(evidence_rows=rows, incumbent_models=pd.DataFrame([incumbent])).run("gate_plan")
    assert plan.incumbent_version.tolist() == ["v"]
    assert plan.gate_from.dropna().tolist() == ([ago(gate_from)] if gate_from else [])


def test_a_weekly_look_labels_twelve_weeks_of_closed_windows(model_sql, action):
    decided = {
        "open": 9,
        "just closed": 10,
        "bought late": 30,
        "oldest": 93,
        "too old": 94,
        "voided": 40,
        "changed": 30,
    }
    log = pd.DataFrame({"customer_id": list(decided), "as_of": map(ago, decided.values())})
    bought = pd.DataFrame({"customer_id": ["just closed", "bought late"], "ordered_at": [ago(1), ago(20)]})
    model_sql.give(
        decision_log=log.assign(action_id=ACTION, uplift=0.1, model_version=["v"] * 6 + ["old"]),
        model_registry=pd.DataFrame(
            {"model_version": ["v", "old"], "attribution_rule": [action.attribution_rule, "x"]}
        ),
        control_log=pd.DataFrame([{"scope": "day", "subject": str(ago(40).date()), "event": "void"}]),
        staged_orders=bought.assign(category=action.outcome_category, amount=5, known_on=bought.ordered_at),
    )
    for last_look, expected in [(6, {}), (7, {"just closed": [0, 1], "bought late": [20, 0], "oldest": [83, 0]})]:
        model_sql.give(
            monitor_log=pd.DataFrame({"monitor": ["calibration", "drift"], "as_of": [ago(last_look), TODAY]})
        )
        rows = model_sql.run("weekly_look", "recent_outcomes")
        assert {row.customer_id: [row.days_since_close, row.outcome] for row in rows.itertuples()} == expected


@pytest.mark.parametrize(
    ("margin", "likely", "unlikely"), [(1, "sure_thing", "lost_cause"), (-1, "lost_cause", "sure_thing")]
)
def test_those_whom_a_contact_cannot_move_are_sure_things_or_lost_causes(model_sql, margin, likely, unlikely):
    scores = pd.DataFrame(
        [
            (0.3, 0.01, 0.5, "persuadable"),
            (-0.3, 0.01, 0.5, "do_not_disturb"),
            (0, 0.03, 0.21, likely),
            (0, 0.03, 0.19, unlikely),
            (0, 0.04, 0.5, "uncertain"),  # 1.645 times 0.04 is over half of the mean absolute uplift, 0.12
        ],
        columns=["uplift", "uplift_sd", "outcome_if_control", "segment"],
    )
    ids = list("abcde")
    model_sql.give(
        audience=pd.DataFrame({"customer_id": ids}),
        action_policies=pd.DataFrame(
            [{"action_id": ACTION, "verdict": "ranks", "margin": margin, "control_mean": 0.2, "model_version": "v1"}]
        ),
        model_scores=scores.drop(columns="segment").assign(
            customer_id=ids, action_id=ACTION, uplift=margin * scores.uplift
        ),
    )
    assert model_sql.run("customer_scores").sort_values("customer_id").segment.tolist() == scores.segment.tolist()
