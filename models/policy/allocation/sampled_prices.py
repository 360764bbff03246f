from nextbest.nodes import allocating


def model(dbt, session):
    dbt.config(materialized="table")
    options = dbt.ref("allocation_sample")
    limits = dbt.ref("sampled_limits")
    return allocating.price_limits(options, limits)
