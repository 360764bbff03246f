from nextbest.nodes import allocating


def model(dbt, session):
    dbt.config(materialized="table")
    options = dbt.ref("close_calls")
    limits = dbt.ref("contested_limits")
    settings = dbt.ref("policy_settings")
    return allocating.allocate_options(options, limits, settings)
