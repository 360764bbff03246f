from nextbest.nodes import claiming


def model(dbt, session):
    dbt.config(materialized="table")
    given = dbt.ref("given_vars")
    settings = dbt.ref("checked_settings")
    runs = dbt.source("nextbest_state", "run_log")
    decisions = dbt.source("nextbest_state", "decision_log")
    return claiming.claim_output(session, given, settings, runs, decisions)
