from nextbest.nodes import explaining


def model(dbt, session):
    dbt.config(materialized="table")
    models = dbt.ref("challenger_models")
    rows = dbt.ref("evidence_rows")
    return explaining.describe_models(models, rows)
