from nextbest.nodes import training


def model(dbt, session):
    plan = dbt.ref("fit_plan")
    rows = dbt.ref("fitting_set")
    return training.fit_models(plan, rows)
