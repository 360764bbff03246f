{{ config(materialized='replaced_view') }}

with allocated as (

    select options.*
    from {{ ref('allocation_options') }} as options
    inner join {{ ref('allocation') }} as allocation
        on options.customer_id = allocation.customer_id and options.action_id = allocation.action_id

),

chosen as (

    select
        allocated.household_id,
        allocated.customer_id,
        allocated.action_id,
        allocated.arm,
        allocated.expected_value,
        allocated.expected_cost,
        actions.sent_by as chosen_by,
        settings.control_share,
        true as is_allocated
    from allocated
    inner join {{ ref('action_policies') }} as actions on allocated.action_id = actions.action_id
    cross join {{ ref('policy_settings') }} as settings
    where not allocated.is_picked

    union all

    select
        picks.household_id,
        picks.customer_id,
        picks.action_id,
        picks.arm,
        picks.expected_value,
        picks.expected_cost,
        'explore' as chosen_by,
        0.5 as control_share,
        allocated.customer_id is not null as is_allocated
    from {{ ref('random_picks') }} as picks
    left join allocated on picks.customer_id = allocated.customer_id and picks.action_id = allocated.action_id

),

-- An option is chosen if it is picked at random, or if nothing is and it is the allocation's choice.
chances as (

    select
        chosen.household_id,
        sum(rates.random_rate * rates.cut) as any_picked,
        sum(rates.random_rate * rates.cut)
        filter (where rates.customer_id = chosen.customer_id and rates.action_id = chosen.action_id) as this_picked
    from chosen
    inner join {{ ref('random_rates') }} as rates on chosen.household_id = rates.household_id
    group by all

)

select
    concat('d', substr(md5(concat(settings.salt, ':decision:', settings.as_of, ':', chosen.household_id)), 1, 20))
        as decision_id,
    settings.as_of,
    chosen.customer_id,
    chosen.household_id,
    chosen.action_id,
    actions.channel,
    chosen.arm,
    (1 - settings.holdout_share) * (1 - chosen.control_share) as probability,
    settings.holdout_share,
    round(chances.this_picked + case when chosen.is_allocated then 1 - chances.any_picked else 0 end, 12)
        as selection_probability,
    chosen.chosen_by,
    actions.sent_by = 'test' as is_test,
    scores.model_version,
    scores.uplift,
    scores.outcome_if_control,
    scores.outcome_if_treated,
    chosen.expected_value,
    chosen.expected_cost
from chosen
inner join chances on chosen.household_id = chances.household_id
inner join {{ ref('action_policies') }} as actions on chosen.action_id = actions.action_id
inner join {{ ref('customer_scores') }} as scores
    on chosen.customer_id = scores.customer_id and chosen.action_id = scores.action_id
cross join {{ ref('policy_settings') }} as settings
