from nextbest.nodes import lifetime


def model(dbt, session):
    dbt.config(materialized="table")
    settings = dbt.ref("run_settings")
    histories = dbt.ref("purchase_histories")
    return lifetime.forecast_holdouts(settings, histories)
