{{ config(materialized='view') }}

-- The formulas of src/nextbest/lifetime/pareto_nbd.py, in SQL so that they can be replayed on any date.
with watched as (

    select
        customer_id,
        as_of,
        as_of - 1 as last_day
    from {{ ref('feature_spine') }}

),

summaries as (

    {{ histories('watched', ref('staged_orders')) }}

),

newest as (

    select
        dates.as_of,
        max(vintages.known_on) as known_on
    from (select distinct as_of from watched) as dates
    inner join {{ ref('purchase_model_vintages') }} as vintages on dates.as_of > vintages.known_on
    group by all

),

posteriors as (

    select
        summaries.customer_id,
        summaries.as_of,
        vintages.s,
        vintages.horizon_weeks,
        vintages.node,
        vintages.weight,
        vintages.r + summaries.x as shape,
        vintages.alpha + summaries.t_x_days / 7 as a,
        vintages.beta + summaries.t_x_days / 7 as b,
        summaries.days_since_purchase / 7 as silence
    from summaries
    inner join newest on summaries.as_of = newest.as_of
    inner join {{ ref('purchase_model_vintages') }} as vintages on newest.known_on = vintages.known_on

),

nodes as (

    select
        *,
        least(a, b) * (power(1 + silence / least(a, b), node) - 1) as wait,
        weight * ln(1 + silence / least(a, b)) as step
    from posteriors

),

likelihoods as (

    select
        customer_id,
        as_of,
        power(a / (a + silence), shape) * power(b / (b + silence), s) as if_alive,
        shape / (a + silence) * (b + silence) / nullif(s - 1, 0)
        * (1 - power(1 + horizon_weeks / (b + silence), 1 - s)) as purchases_if_alive,
        sum(step * (least(a, b) + wait) * power(a / (a + wait), shape) * power(b / (b + wait), s) * s / (b + wait))
            as if_gone
    from nodes
    group by all

)

-- Rounding removes the last bits, which depend on the order of a sum.
select
    customer_id,
    as_of,
    round(if_alive / (if_alive + if_gone), 6) as p_alive,
    round(if_alive / (if_alive + if_gone) * purchases_if_alive, 6) as expected_purchases
from likelihoods
