from nextbest.nodes import inputs


def model(dbt, session):
    dbt.config(materialized="table")
    given = dbt.ref("given_vars")
    return inputs.check_settings(given)
