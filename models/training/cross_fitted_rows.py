from nextbest.nodes import training


def model(dbt, session):
    dbt.config(materialized="table")
    actions = dbt.ref("training_actions")
    rows = dbt.ref("training_set")
    return training.cross_fit(actions, rows)
