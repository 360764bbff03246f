"""Each guard, with the fault that it is meant to catch planted in a copy of the demo."""

import pytest

TO_THE_CHECKS = ("--select", "proposed_list+,+recorded_history", "--exclude", "no_feature_reads_the_future")


@pytest.fixture
def workspace(demo, tmp_path):
    return demo.copy(tmp_path)


def test_protected_attributes_are_caught_by_whole_name(workspace):
    workspace.project_file("models/features/features_person.sql").write_text("""
        select customer_id, as_of, 'F' as "Gender", 1 as date_of_birth, 1 as bike_age, 1 as womens
        from {{ ref('feature_spine') }}""")
    run = workspace.attempt("build", "--select", "feature_values", "feature_catalog")
    assert run.failed() == ["no_protected_attribute_is_a_feature"]
    catalog = workspace.table("feature_catalog")
    assert set(catalog.feature[catalog.message.notna()]) == {"Gender", "date_of_birth"}
    assert {"vehicle_age", "bike_age", "womens"} < set(catalog.feature)
    run = workspace.attempt("run", "--select", "retrain_plan")
    assert run.failed() == ["retrain_plan"]
    assert "Gender in features_person is a protected attribute" in run.log


def test_a_list_that_breaks_a_rule_is_passed_by_neither_build_nor_run(workspace):
    model = workspace.project_file("models/policy/proposed_list.sql")
    model.write_text(f"""
        select * from ({model.read_text()})
        union all by name
        select 'planted ' || excluded_because as decision_id, *
        from {{{{ ref('candidates') }}}}
        where excluded_because in ('suppressed', 'no_consent')
        qualify row_number() over (partition by excluded_because order by customer_id) = 1""")
    run = workspace.attempt("build", *TO_THE_CHECKS)
    assert {"nobody_suppressed_is_on_the_list", "everybody_on_the_list_has_consented"} < set(run.failed())
    run = workspace.attempt("run", "--select", "recorded_history")
    assert run.failed() == ["recorded_history"]
    assert "1 messages on the list break the suppression rule" in run.log


def test_each_limit_is_checked_on_the_real_list(workspace):
    assert workspace.table("publish_checks").empty
    workspace.sql("""
        insert into limits by name select 'budget' as kind, 100 as allowed, 1000 as limit_number;
        insert into limits by name select 'max_sends' as kind, 'sms' as channel, 5 as allowed, 1001 as limit_number;
        update limits set allowed = 0 where resource = 'bike_stand' and site_id = '001';
        insert into proposed_list select * from proposed_list limit 1;
        update household_draws set in_holdout = true where household_id = (select min(household_id) from proposed_list)
    """)
    run = workspace.attempt("test", "--select", "list_is_within_every_limit")
    assert run.failed() == ["list_is_within_every_limit"]
    for words in ("of budget", "of max_sends sms", "of capacity bike_stand 001", "more than once", "permanent holdout"):
        assert words in run.log


def plant_drift(workspace):
    """A PSI of 0.39 for mot_reminder, and of 0.23 for bike_service."""
    # Moving customers into the missing bin gives a PSI that can be set by hand: about (p - 1e-4) ln(p / 1e-4).
    workspace.sql("""
        delete from main_demo_state.decision_log;
        delete from main_demo_state.drift_baselines where feature in ('orders_91d', 'spend_91d');
        insert into main_demo_state.drift_baselines by name
        select model_version, action_id, feature, bin, n
        from champion_models
        join (values ('mot_reminder', 'orders_91d'), ('bike_service', 'spend_91d')) as t (action_id, feature)
            using (action_id)
        cross join (values (-1, 0), (0, 5000)) as b (bin, n);
        update drift_sample set feature__orders_91d = null
        where customer_id in (select customer_id from drift_sample order by md5(customer_id) limit 600);
        update drift_sample set feature__spend_91d = null
        where customer_id in (select customer_id from drift_sample order by md5(customer_id) limit 380)
    """)


def test_the_drift_limits_are_settings(workspace):
    plant_drift(workspace)
    selected = ["+checked_settings", "run_settings", "feature_drift", "new_readings", "alerts"]
    run = workspace.build("--select", *selected, psi_warn=0.3, psi_fail=0.5)
    assert run.statuses["no_action_has_drifted"] == "pass"
    assert run.warned() == ["no_action_is_close_to_drifting"]
    assert "mot_reminder: orders_91d has drifted" in run.log
    assert "bike_service" not in run.log
    assert set(workspace.sql("select threshold from new_readings where monitor = 'drift'").threshold) == {0.5}


def test_drift_warns_then_fails_and_only_that_action_stops_ranking(workspace):
    plant_drift(workspace)
    run = workspace.attempt("build", "--select", "feature_drift+,+checked_list", "alerts")
    assert run.failed() == ["no_action_has_drifted"]
    assert run.warned() == ["no_action_is_close_to_drifting"]
    drift = workspace.sql("select * from feature_drift where status in ('alert', 'retrain')").set_index("action_id")
    assert drift.psi.to_dict() == pytest.approx({"mot_reminder": 0.3869, "bike_service": 0.2266}, abs=1e-4)
    chosen_by = workspace.sql("select distinct action_id, chosen_by from todays_decisions where chosen_by <> 'explore'")
    assert chosen_by.set_index("action_id").chosen_by[["mot_reminder", "bike_service"]].tolist() == ["rule", "model"]
    assert run.statuses["checked_list"] == "success"


def test_drift_watches_each_actions_thirty_main_features_and_its_scores(demo):
    drivers = demo.sql("select *, uplift_importance + outcome_importance as total from uplift_drivers")
    for action, watched in demo.table("feature_drift").groupby("action_id"):
        ranked = drivers[drivers.action_id == action].set_index("feature").total
        features = set(watched.feature) - {"(uplift)"}
        assert len(features) == len(watched) - 1 == min(30, len(ranked))
        assert ranked[list(features)].min() >= ranked.nlargest(30).min() - 1e-9


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"customers.csv": "customer_id\n1\n"}, "orders"),
        ({"orders.csv": "customer_id,ordered_at\n1,2026-01-01\n"}, "amount"),
        ({"orders.csv": "customer_id,ordered_at,amount\n"}, "no rows"),
    ],
    ids=["table", "column", "rows"],
)
def test_missing_input_gives_one_plain_message_and_leaves_no_list(workspace, files, words):
    (folder := workspace.folder / "exports").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    before = workspace.sql("select * from customer_features order by 1")
    run = workspace.attempt("run", input_dir=folder)
    assert run.failed() == ["input_manifest"]
    assert words in run.log.split("Failure in model input_manifest")[1]
    assert "Traceback" not in run.log
    assert not (workspace.output / "contact_list.csv").exists()
    assert workspace.sql("select * from customer_features order by 1").equals(before)
