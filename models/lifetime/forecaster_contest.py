from nextbest.nodes import lifetime


def model(dbt, session):
    dbt.config(materialized="table")
    forecasts = dbt.ref("holdout_forecasts")
    return lifetime.judge(forecasts)
