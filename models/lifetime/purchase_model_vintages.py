from nextbest.nodes import lifetime


def model(dbt, session):
    dbt.config(materialized="table")
    settings = dbt.ref("run_settings")
    histories = dbt.ref("vintage_histories")
    return lifetime.fit_vintages(settings, histories)
