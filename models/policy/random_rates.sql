{{ config(materialized='replaced_view') }}

-- Random picks may take learning_share of each limit, or all of it while no action is known to pay. Those that do not
-- fit are cut in order of priority, and the level of the cut is the chance of surviving it.
with room as (

    select
        limits.limit_number,
        limits.allowed * case
            when exists (select 1 from {{ ref('options') }} where expected_value > 0) then settings.learning_share
            else 1
        end as allowed
    from {{ ref('limits') }} as limits
    cross join {{ ref('policy_settings') }} as settings

),

filled as (

    select
        limit_number,
        priority,
        amount,
        sum(case when arm = 'treated' then amount else 0 end) over (
            partition by limit_number order by priority, household_id rows between unbounded preceding and 1 preceding
        ) as used_before
    from ({{ limit_usage(ref('random_draws')) }}) as usage

),

limit_cuts as (

    select
        filled.limit_number,
        case when room.allowed = 0 then 0 else min(filled.priority) end as cut
    from filled
    inner join room on filled.limit_number = room.limit_number
    where coalesce(filled.used_before, 0) + filled.amount > room.allowed
    group by filled.limit_number, room.allowed

),

test_cuts as (

    select
        draws.action_id,
        draws.priority as cut
    from {{ ref('random_draws') }} as draws
    inner join {{ ref('random_quotas') }} as quotas on draws.action_id = quotas.action_id
    where draws.is_test and draws.arm <> 'holdout'
    qualify row_number() over (partition by draws.action_id order by draws.priority) = quotas.open_places + 1

)

select
    options.household_id,
    options.customer_id,
    options.action_id,
    options.random_rate,
    least(1, test_cuts.cut, budget.cut, sends.cut, pool.cut, site.cut) as cut
from {{ ref('options') }} as options
left join test_cuts on options.action_id = test_cuts.action_id
{% for name in ['budget', 'sends', 'pool', 'site'] %}
    left join limit_cuts as {{ name }} on options.{{ name }}_limit = {{ name }}.limit_number
{% endfor %}
