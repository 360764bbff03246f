{{ config(materialized='replaced_view') }}

with parameters as (

    select * from {{ ref('purchase_model_parameters') }}
    where model = 'pareto_nbd' and converged

),

baseline as (

    select
        max(estimate) filter (where parameter = 'r') as r,
        max(estimate) filter (where parameter = 'alpha') as alpha,
        max(estimate) filter (where parameter = 's') as s,
        max(estimate) filter (where parameter = 'beta') as beta
    from parameters
    having count(*) > 0

),

contrasts as (

    select
        covariate,
        level,
        reference_level,
        exp(max(estimate) filter (where rate = 'purchase')) as purchase_ratio,
        exp(max(estimate_low) filter (where rate = 'purchase')) as purchase_ratio_low,
        exp(max(estimate_high) filter (where rate = 'purchase')) as purchase_ratio_high,
        exp(max(estimate) filter (where rate = 'dropout')) as dropout_ratio,
        exp(max(estimate_low) filter (where rate = 'dropout')) as dropout_ratio_low,
        exp(max(estimate_high) filter (where rate = 'dropout')) as dropout_ratio_high
    from parameters
    where level is not null
    group by all

),

levels as (

    select * from contrasts
    union all
    select distinct covariate, reference_level, reference_level, 1, null, null, 1, null, null from contrasts
    union all
    select null, 'all', 'all', 1, null, null, 1, null, null from baseline
    where not exists (select 1 from contrasts)

),

level_rates as (

    select
        levels.*,
        baseline.s,
        baseline.r / baseline.alpha * levels.purchase_ratio as purchase_rate,
        baseline.s / baseline.beta * levels.dropout_ratio as dropout_rate
    from levels
    cross join baseline

)

select
    * except (s),
    purchase_rate * s / dropout_rate / nullif(s - 1, 0)
    * (1 - power(1 + {{ value_settings().horizon_weeks }} * dropout_rate / s, 1 - s)) as new_customer_purchases,
    coalesce(
        (abs(purchase_ratio - 1) > 0.2 and 1 not between purchase_ratio_low and purchase_ratio_high)
        or (abs(dropout_ratio - 1) > 0.2 and 1 not between dropout_ratio_low and dropout_ratio_high),
        false
    ) as treat_differently
from level_rates
