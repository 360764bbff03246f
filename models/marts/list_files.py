from nextbest.nodes import publishing


def model(dbt, session):
    dbt.config(materialized="table")
    settings = dbt.ref("run_settings")
    run = dbt.ref("this_run")
    messages = dbt.ref("checked_list")
    decisions = dbt.ref("recorded_history")
    return publishing.publish_list(session, settings, run, messages, decisions)
