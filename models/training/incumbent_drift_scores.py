from nextbest.nodes import scoring


def model(dbt, session):
    dbt.config(materialized="table")
    models = dbt.ref("incumbent_models")
    features = dbt.ref("drift_score_set")
    return scoring.score(models, features)
