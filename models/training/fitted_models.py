from nextbest.nodes import training


def model(dbt, session):
    dbt.config(materialized="table")
    plan = dbt.ref("fit_plan")
    rows = dbt.ref("fitting_set")
    return training.fit_models(plan, rows)
