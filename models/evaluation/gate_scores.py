from nextbest.nodes import scoring


def model(dbt, session):
    dbt.config(materialized="table")
    challengers = dbt.ref("fitted_models")
    incumbents = dbt.ref("incumbent_models")
    rows = dbt.ref("gate_set")
    return scoring.score_gate(challengers, incumbents, rows)
