from nextbest.nodes import lifetime


def model(dbt, session):
    dbt.config(materialized="table")
    settings = dbt.ref("run_settings")
    fits = dbt.ref("purchase_fits")
    verdicts = dbt.ref("forecaster_contest")
    histories = dbt.ref("purchase_histories")
    return lifetime.forecast(settings, fits, verdicts, histories)
