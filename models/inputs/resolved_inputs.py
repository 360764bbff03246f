from nextbest.nodes import inputs


def model(dbt, session):
    dbt.config(materialized="table")
    given = dbt.ref("given_vars")
    settings = dbt.ref("checked_settings")
    claim = dbt.ref("output_claim")
    protected = dbt.ref("protected_attributes")
    sent = dbt.ref("sent_messages")
    erasures = dbt.source("nextbest_state", "erasure_log")
    return inputs.resolve_inputs(session, given, settings, claim, protected, sent, erasures)
