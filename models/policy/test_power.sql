with today as (

    select
        action_id,
        count(*) as enrolled,
        max(as_of) as enrolled_on
    from {{ ref('todays_decisions') }}
    where is_test and arm <> 'holdout'
    group by all

),

cells as (

    select
        actions.*,
        settings.test_size,
        quotas.enrolled + coalesce(today.enrolled, 0) as enrolled,
        coalesce(today.enrolled_on, quotas.last_enrolled_on) + actions.window_days as read_out_on,
        abs({{ expected_cost('actions.treated_mean') }} / nullif(actions.margin, 0)) as break_even_effect
    from {{ ref('action_policies') }} as actions
    inner join {{ ref('random_quotas') }} as quotas on actions.action_id = quotas.action_id and quotas.is_test
    left join today on actions.action_id = today.action_id
    cross join {{ ref('policy_settings') }} as settings

)

-- With equal arms, 80% power at the 5% level detects 2.8 standard errors.
select
    action_id,
    verdict,
    test_size,
    enrolled,
    read_out_on,
    2.8 * sqrt(4 * outcome_variance / nullif(enrolled, 0)) as detectable_effect,
    break_even_effect,
    try_cast(ceil(4 * outcome_variance * power(2.8 / nullif(break_even_effect, 0), 2)) as bigint) as households_to_break_even
from cells
