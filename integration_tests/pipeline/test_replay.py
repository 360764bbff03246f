"""A short replay from no history, in which the schedule goes wrong in every way that it can."""

import json
import subprocess

import duckdb
import pandas as pd
import pytest
from replay import START, Replay, week
from workspace import Workspace

from nextbest.simulator import Retailer, UnsubscribeSpike

SHOCKS = [UnsubscribeSpike("push", START, factor=30)]
TO_THE_LIST = ("--select", "+published_list", "+alerts", "+incrementality", "+action_evidence", "control_log")
LOGS = ("decisions", "control_log")


def history(workspace):
    return {name: workspace.sql(f"from {name} order by all").to_csv() for name in LOGS}


def kill_after(workspace, model, *arguments):
    """Start a build and kill it without warning as soon as the model has been built."""
    with subprocess.Popen(**workspace.command("run", *arguments)) as process:
        assert any("OK created" in line and f".{model} " in line for line in process.stdout)
        process.kill()


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    replay = Replay(Workspace(tmp_path_factory.mktemp("replay")), Retailer(8_000, 1, START, 60, shocks=SHOCKS))
    replay.runs = {0: replay.run(week(0), *TO_THE_LIST)}
    workspace = replay.workspace

    replay.export(week(2))
    replay.before_kill = history(workspace)
    kill_after(workspace, "recorded_history", "--select", "+published_list")
    replay.after_kill = history(workspace), (workspace.output / "contact_list.csv").exists()
    replay.runs[2] = replay.run(week(2), "--full-refresh", *TO_THE_LIST)
    replay.runs[5] = replay.run(week(5), *TO_THE_LIST)
    return replay


def test_it_learns_from_its_own_decisions_and_measures_what_it_earned(replay):
    assert replay.runs[0].failed() == replay.runs[5].failed() == []
    first, _, last = (sent.profit.sum() for sent in replay.sent)
    assert last > max(0, 1.5 * first)
    evidence = replay.workspace.table("action_evidence").set_index("action_id")
    assert evidence.sent_by["bike_service"] in ("rule", "model")
    assert evidence.sent_by["brand_newsletter"] == "test"
    months = replay.months()
    assert len(months) >= 6
    assert (~months.covered).sum() <= 1


def test_an_unsubscribe_spike_stops_the_channel_and_the_rest_go_on(replay):
    assert replay.runs[2].failed() == ["no_monitor_intervened_today"]
    assert replay.workspace.table("control_log")[["subject", "event"]].to_numpy().tolist() == [["push", "stop"]]
    assert ["app_push" in set(sent.action_id) for sent in replay.sent] == [True, False, False]


def test_a_kill_and_a_full_refresh_lose_nothing_and_send_nothing_twice(replay):
    assert replay.after_kill == (replay.before_kill, False)
    decisions = replay.workspace.table("decisions")
    assert sorted(pd.concat(replay.sent).decision_id) == sorted(decisions.decision_id[decisions.arm == "treated"])
    repeats = decisions.merge(decisions, on=["household_id", "action_id"]).merge(
        replay.workspace.table("staged_actions"), on="action_id"
    )
    gaps = (repeats.as_of_y - repeats.as_of_x).dt.days
    assert (gaps[gaps > 0] >= repeats[["window_days", "cooldown_days"]].max(axis=1)[gaps > 0]).all()


def test_a_concurrent_run_changes_nothing(replay, tmp_path):
    workspace = replay.workspace.copy(tmp_path)
    before = (
        history(workspace),
        (workspace.output / "contact_list.csv").read_bytes(),
        len(workspace.table("contact_list")),
    )
    with duckdb.connect(workspace.database):
        assert workspace.attempt("run").code != 0
    assert (
        history(workspace),
        (workspace.output / "contact_list.csv").read_bytes(),
        len(workspace.table("contact_list")),
    ) == before


def test_a_person_can_pause_resume_and_pin_with_a_name_and_a_reason(replay, tmp_path):
    workspace = replay.workspace.copy(tmp_path)
    older = workspace.sql(
        "select min(model_version) as v from model_registry where action_id = 'mot_reminder'"
    ).v.item()
    who = {"by": "the CRM team", "reason": "it's a test"}
    for macro, target in (
        ("pause", {"action": "bike_service"}),
        ("resume", {"channel": "push"}),
        ("pin", {"version": older}),
    ):
        workspace.dbt("run-operation", macro, "--args", json.dumps(target | who))
    workspace.dbt(
        "run",
        "--select",
        "controls",
        "champion_models",
        "action_policies",
        "candidates",
        "proposed_list",
    )
    policies = workspace.table("action_policies").set_index("action_id")
    assert list(policies.index[policies.is_paused]) == ["bike_service"]
    assert (
        policies.model_version["mot_reminder"]
        == older
        != replay.workspace.table("action_policies").set_index("action_id").model_version["mot_reminder"]
    )
    assert "bike_service" not in set(workspace.table("proposed_list").action_id)
    assert (
        workspace.sql("select * from control_log where decided_by <> 'nextbest'").reason.tolist() == [who["reason"]] * 3
    )
