"""What the report and the summary say when a run goes well, is blocked, or fails."""

import re

import pandas as pd
import pytest


def summary(log):
    return re.findall(r"nextbest \| (.*)", log)


@pytest.fixture(scope="module")
def blocked(demo, tmp_path_factory):
    """A suppressed customer is slipped onto the list twice, a feature drifts, and a rejected row quotes a value."""
    workspace = demo.copy(tmp_path_factory.mktemp("blocked"))
    workspace.sql("""
        insert into proposed_list by name
        select customer_id, household_id, action_id, channel, 'planted' as decision_id
        from candidates where excluded_because like 'suppressed%'
        qualify dense_rank() over (order by customer_id) = 1 order by action_id limit 2;
        update feature_drift set status = 'retrain', psi = 0.5 where action_id = 'mot_reminder';
        insert into rejected_rows by name
        select 'orders' as table_name, 'amount is not a number: jo@example.com' as reason, true as is_fault;
    """)
    return workspace, workspace.attempt(
        "build", "--select", "list_violations+", "alerts", "rejection_counts", "--exclude", "list_files+"
    )


def test_build_ends_with_five_lines_that_say_where_the_files_are(demo):
    lines = summary((demo.folder / "build.log").read_text())
    sent, verdicts = pd.read_csv(demo.output / "contact_list.csv"), demo.table("action_evidence").verdict
    assert lines[0] == "Checks for 2026-06-15 (simulated retailer): 6 passed."
    assert lines[1].startswith(f"Actions: {(verdicts == 'ranks').sum()} ranked")
    assert re.fullmatch(rf"List: {len(sent):,} messages in .*output.contact_list.csv", lines[3])
    assert re.fullmatch("Report: .*output.report.html", lines[4])
    assert len(lines) == 5


def test_summary_of_an_experiment_claims_no_list(hillstrom):
    assert summary((hillstrom.folder / "build.log").read_text())[3].startswith("List: none.")


def test_blocked_run_still_writes_a_report_that_says_why(blocked):
    workspace, run = blocked
    assert {"nobody_suppressed_is_on_the_list", "no_action_has_drifted"} <= set(run.failed())
    assert (run.statuses["checked_list"], run.statuses["published_report"]) == ("skipped", "success")
    html = (workspace.output / "report.html").read_text(encoding="utf-8")
    assert "No. The list for 15 June 2026 was blocked." in html
    assert "2 messages on the list break the suppression rule." in html
    assert "passed its checks" not in html
    assert "On the list" not in html


def test_ids_and_values_in_messages_stay_out_of_the_report(blocked):
    workspace, _ = blocked
    html = (workspace.output / "report.html").read_text(encoding="utf-8")
    messages = " ".join(workspace.table("publish_checks").message)
    planted = workspace.sql("select customer_id, household_id from proposed_list where decision_id = 'planted'")
    for quoted in planted.iloc[0]:
        assert quoted not in messages + html
    assert "amount is not a number" in html
    assert "jo@example.com" not in html


def test_failed_run_claims_nothing_and_leaves_the_old_report_whole(demo, tmp_path):
    workspace = demo.copy(tmp_path)
    workspace.sql("drop table proposed_list")
    run = workspace.attempt("run", "--select", "list_by_action+")
    assert run.failed() == ["list_by_action"]
    assert summary(run.log) == [
        "List: not part of this run. Any contact_list.csv is from an earlier one.",
        "Report: not written by this run. Any report.html is from an earlier one.",
    ]
    assert (workspace.output / "report.html").read_bytes() == (demo.output / "report.html").read_bytes()


def test_summary_is_quiet_when_no_model_ran(demo, tmp_path):
    assert summary(demo.copy(tmp_path).dbt("build", "--select", "no_action_has_drifted").log) == []


def test_overview_links_lead_to_models_and_exposures(manifest):
    links = re.findall(r"\(#!/\w+/([\w.]+)\)", manifest["docs"]["doc.nextbest.__overview__"]["block_contents"])
    assert set(manifest["exposures"]) <= set(links) <= {*manifest["nodes"], *manifest["exposures"]}
    assert len(manifest["exposures"]) == 2
