from nextbest.nodes import scoring


def model(dbt, session):
    dbt.config(materialized="table")
    models = dbt.ref("champion_models")
    features = dbt.ref("scoring_set")
    return scoring.score(models, features)
