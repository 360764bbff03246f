from nextbest.nodes import scoring


def model(dbt, session):
    dbt.config(materialized="table")
    models = dbt.ref("fitted_models")
    rows = dbt.ref("held_out_set")
    return scoring.score_held_out(models, rows)
