from nextbest.nodes import publishing


def model(dbt, session):
    dbt.config(materialized="table")
    tables = {}
    tables["customer_value"] = dbt.ref("customer_forecasts")
    tables["purchase_model_parameters"] = dbt.ref("purchase_model_parameters")
    tables["channel_rates"] = dbt.ref("channel_rates")
    tables["membership_retention"] = dbt.ref("membership_retention")
    tables["forecaster_scorecard"] = dbt.ref("forecaster_scorecard")
    tables["forecaster_contest"] = dbt.ref("forecaster_contest")
    settings = dbt.ref("run_settings")
    return publishing.publish_tables(session, settings, tables)
