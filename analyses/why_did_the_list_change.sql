{% set settings = ['model_version', 'budget', 'control_share', 'explore_share', 'learning_share', 'test_size', 'rotation', 'eligibility'] %}

with days as (

    select
        max(policies.as_of) as before_on,
        settings.as_of as now_on
    from {{ history('policy_log') }} as policies
    inner join {{ ref('run_settings') }} as settings on policies.as_of < settings.as_of
    group by settings.as_of

),

earlier as (

    select decisions.* from {{ ref('decisions') }} as decisions
    inner join days on decisions.as_of = days.before_on
    where decisions.arm = 'treated'

),

latest as (

    select decisions.* from {{ ref('decisions') }} as decisions
    inner join days on decisions.as_of = days.now_on

),

moves as (

    select
        earlier.action_id,
        case when same.arm = 'treated' then 'stayed' else 'left' end as change,
        case
            when same.arm = 'treated' then 'chosen again'
            when candidates.customer_id is null then 'no longer a customer or an action'
            when candidates.excluded_because is not null then split_part(candidates.excluded_because, ', ', 1)
            when same.arm is not null then 'withheld at random'
            when coalesce(candidates.expected_value <= 0, true) then 'not worth sending'
            else 'lost to another action or to a limit'
        end as reason
    from earlier
    left join latest as same on earlier.customer_id = same.customer_id and earlier.action_id = same.action_id
    left join {{ ref('candidates') }} as candidates
        on earlier.customer_id = candidates.customer_id and earlier.action_id = candidates.action_id

    union all

    select
        latest.action_id,
        'joined' as change,
        concat('chosen by ', latest.chosen_by) as reason
    from latest
    left join earlier on latest.customer_id = earlier.customer_id and latest.action_id = earlier.action_id
    where latest.arm = 'treated' and earlier.decision_id is null

),

policies as (

    {% for name in settings %}
        select
            as_of,
            {{ 'action_id' if name == 'model_version' else "'(all)'" }} as action_id,
            '{{ name }}' as setting,
            coalesce(cast({{ name }} as string), 'none') as value
        from {{ history('policy_log') }}
        {{ 'union' if not loop.last }}
    {% endfor %}

),

changes as (

    select action_id, change, reason, count(*) as customers
    from moves
    group by all
    union all
    select
        new_policy.action_id,
        'policy' as change,
        concat(new_policy.setting, ': ', old_policy.value, ' to ', new_policy.value) as reason,
        null as customers
    from policies as new_policy
    inner join days on new_policy.as_of = days.now_on
    inner join policies as old_policy
        on days.before_on = old_policy.as_of and new_policy.action_id = old_policy.action_id and new_policy.setting = old_policy.setting
    where new_policy.value <> old_policy.value

)

select
    changes.*,
    days.before_on as compared_with
from changes
cross join days
order by changes.customers desc nulls first, changes.action_id asc, changes.change asc, changes.reason asc
