from nextbest.nodes import publishing


def model(dbt, session):
    dbt.config(materialized="table")
    dbt.ref("recorded_findings")
    tables = {}
    tables["monitor_log"] = dbt.ref("monitor_log")
    tables["control_log"] = dbt.ref("control_log")
    tables["compliance_audit"] = dbt.ref("compliance_audit")
    settings = dbt.ref("run_settings")
    return publishing.publish_tables(session, settings, tables)
