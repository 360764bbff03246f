{{ config(materialized='replaced_table', meta={'static': true}) }}

with own_outcomes as (

    select distinct action_id from {{ ref('staged_conversions') }}

),

experiment_outcome as (

    select bool_or(outcome not in (0, 1)) as is_amount from {{ ref('staged_experiment') }}

),

declared as (

    select
        kept.action_id,
        kept.channel,
        kept.window_days,
        kept.margin,
        kept.contact_cost,
        coalesce(kept.discount_cost, 0) as discount_cost,
        coalesce(kept.outcome, 'conversion') as outcome,
        kept.outcome_category,
        coalesce(kept.cooldown_days, 0) as cooldown_days,
        kept.resource,
        kept.mot_window_days,
        kept.requires,
        case when own_outcomes.action_id is null then 'orders' else 'conversions' end as outcome_source
    from {{ kept_rows('actions') }} as kept
    left join own_outcomes on kept.action_id = own_outcomes.action_id

    union all

    select distinct
        experiment.arm as action_id,
        settings.experiment_channel as channel,
        1 as window_days,
        settings.experiment_margin as margin,
        settings.experiment_contact_cost as contact_cost,
        0 as discount_cost,
        case when experiment_outcome.is_amount then 'spend' else 'conversion' end as outcome,
        null as outcome_category,
        0 as cooldown_days,
        null as resource,
        null as mot_window_days,
        null as requires,
        'experiment' as outcome_source
    from {{ ref('staged_experiment') }} as experiment
    cross join experiment_outcome
    cross join {{ ref('run_settings') }} as settings
    where not experiment.is_control

)

select
    *,
    -- Where the outcome is bad, such as churn, the best customers are those whose uplift is lowest.
    case when margin < 0 then -1 else 1 end as direction,
    case when outcome = 'spend' then 'amount' else 'probability' end as scale,
    concat_ws(' ', outcome, 'in', outcome_source, outcome_category, 'within', window_days, 'days') as attribution_rule
from declared
