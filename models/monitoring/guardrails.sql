-- After a revert, a stop or a resume, only what has been sent since then is judged.
with restarts as (

    select
        actions.channel,
        max(controls.as_of) as restarted_on
    from {{ ref('staged_actions') }} as actions
    left join {{ ref('earlier_controls') }} as controls
        on controls.scope = 'policy' or (controls.scope = 'channel' and actions.channel = controls.subject)
    group by all

),

sends as (

    select
        decisions.decision_id,
        decisions.customer_id,
        decisions.channel,
        decisions.as_of as sent_on,
        settings.as_of
    from {{ history('decision_log') }} as decisions
    inner join {{ ref('run_settings') }} as settings on decisions.as_of between settings.as_of - 14 and settings.as_of - 1
    inner join restarts on decisions.channel = restarts.channel
    where decisions.arm = 'treated' and coalesce(decisions.as_of >= restarts.restarted_on, true)

),

reactions as (

    select customer_id, purpose as channel, event, cast(effective_at as date) as occurred_on, known_on from {{ ref('opt_outs') }}
    union all
    select customer_id, channel, 'complaint', cast(starts_at as date), known_on from {{ ref('suppressions_on_file') }}
    where reason = 'complaint'

),

counted as (

    select
        sends.channel,
        reactions.event,
        count(distinct sends.customer_id) as reacted
    from sends
    inner join reactions
        on
            sends.customer_id = reactions.customer_id
            and sends.channel = coalesce(reactions.channel, sends.channel)
            and reactions.occurred_on between sends.sent_on and sends.sent_on + 6
            and sends.as_of >= reactions.known_on
    group by all

),

volumes as (

    select
        restarts.channel,
        count(sends.decision_id) as n,
        count(*) filter (where sends.sent_on >= sends.as_of - 7) as n_this_week
    from restarts
    left join sends on restarts.channel = sends.channel
    group by all

),

measured as (

    {% for event in ['unsubscribe', 'complaint'] %}
        select
            '{{ event }}_rate' as monitor,
            volumes.channel as subject,
            volumes.n,
            coalesce(counted.reacted, 0) / nullif(volumes.n, 0) as value,
            -- Three standard errors below a count, on the square-root scale, since this is looked at every day.
            power(greatest(0, sqrt(coalesce(counted.reacted, 0)) - 1.5), 2) / nullif(volumes.n, 0) as at_least,
            settings.max_{{ event }}_rate as threshold
        from volumes
        left join counted on volumes.channel = counted.channel and counted.event = '{{ event }}'
        cross join {{ ref('run_settings') }} as settings
        union all
    {% endfor %}
    -- Every system's contacts count, and a breach falls on the channel that we use most.
    select
        'contacts_per_week' as monitor,
        busiest.channel as subject,
        busiest.n_this_week as n,
        weekly.value,
        -- Holding our own sends back cannot cure what other systems do by themselves.
        case when weekly.value - ours.value <= settings.max_contacts_per_week + 1e-9 then weekly.value end as at_least,
        settings.max_contacts_per_week as threshold
    from (select * from volumes order by n_this_week desc, channel asc limit 1) as busiest
    cross join (
        select count(*) / nullif((select count(*) from {{ ref('audience') }}), 0) as value
        from {{ ref('recent_contacts') }}
        where was_sent and days_ago between 1 and 7
    ) as weekly
    cross join (select sum(n_this_week) / nullif((select count(*) from {{ ref('audience') }}), 0) as value from volumes) as ours
    cross join {{ ref('run_settings') }} as settings
    where not exists (
        select 1 from restarts where restarts.restarted_on between settings.as_of - 6 and settings.as_of + 1
    )

)

select
    monitor,
    subject,
    n,
    value,
    threshold,
    case
        when n > 0 and at_least > threshold then 'breach'
        when n < 200 then 'insufficient_data'
        else 'ok'
    end as status
from measured
