from nextbest.nodes import scoring


def model(dbt, session):
    dbt.config(materialized="table")
    models = dbt.ref("challenger_models")
    features = dbt.ref("reference_score_set")
    return scoring.score(models, features)
