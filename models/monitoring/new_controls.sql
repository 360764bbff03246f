with breaches as (

    select
        subject as channel,
        {{ join_text("concat(monitor, ' of ', round(value, 4), ' is above ', threshold, ' on ', subject)", "'; '") }} as reason
    from {{ ref('guardrails') }}
    where status = 'breach'
    group by all

),

policies as (

    select
        policy_id,
        row_number() over (order by max(as_of) desc) as age
    from {{ history('policy_log') }}
    group by policy_id

),

-- A policy that was itself reverted to has nothing to fall back on.
previous as (

    select policy_id from policies
    where age = 2 and not exists (select 1 from {{ ref('earlier_controls') }} where event = 'revert')

),

events as (

    select
        'policy' as scope,
        'all' as subject,
        'revert' as event,
        previous.policy_id as version,
        {{ join_text('breaches.reason', "'; '") }} as reason
    from breaches
    cross join previous
    group by previous.policy_id

    union all

    select 'channel', channel, 'stop', null, reason from breaches
    where not exists (select 1 from previous)

    union all

    select
        'decay', subject, 'pause', null,
        {{ join_text("concat(monitor, ': ', cast(round(100 * value) as decimal(38, 0)), '% of what was promised at launch')", "'; '") }}
    from {{ ref('uplift_decay') }}
    where status = 'decayed'
    group by subject

)

select
    events.*,
    settings.as_of,
    'nextbest' as decided_by,
    (select coalesce(max(event_number), 0) from {{ source('nextbest_state', 'control_log') }})
    + row_number() over (order by events.scope, events.subject) as event_number
from events
cross join {{ ref('run_settings') }} as settings
