{% set now = run_started_at.strftime('%Y-%m-%d %H:%M:%S.%f') %}

-- One row per suppression or opt-out that today's export has, or that an earlier one had and nothing has ended.
with exported as (

    select customer_id, 'suppression' as kind, channel as written_channel, reason, starts_at, ends_on, known_on
    from {{ ref('staged_suppressions') }}
    union all
    select customer_id, 'withdrawal', purpose, null, effective_at, null, known_on from {{ ref('staged_consent') }}
    where not granted and is_remembered is not true
    union all
    select customer_id, event, channel, null, occurred_at, null, known_on from {{ ref('staged_events') }}
    where event in ('unsubscribe', 'complaint')

),

remembered as (

    select *, true as is_recorded from {{ source('nextbest_state', 'bar_log') }}
    union all
    select *, false from ({{ still_waiting('bar_log', 'waiting_bars') }}) as waiting

),

sightings as (

    select remembered.*, false as is_exported
    from remembered
    anti join {{ source('nextbest_state', 'bar_end_log') }} as ends on remembered.bar_id = ends.bar_id
    union all
    select null, *, cast('{{ now }}' as timestamp), false, true from exported

),

merged as (

    select
        sightings.customer_id,
        sightings.kind,
        purposes.purpose as channel,
        coalesce(purposes.is_channel or purposes.purpose = 'vehicle_data', true) as bears_on_a_rule,
        sightings.reason,
        -- A suppression is the same one if only its time of day has been lost.
        case when sightings.kind = 'suppression' then date_trunc('day', sightings.starts_at) else sightings.starts_at end as began,
        sightings.ends_on,
        min(sightings.bar_id) as bar_id,
        min(sightings.written_channel) as written_channel,
        min(sightings.starts_at) as starts_at,
        min(sightings.known_on) as known_on,
        min(sightings.seen_at) as seen_at,
        bool_or(sightings.is_recorded) as is_recorded,
        bool_or(sightings.is_exported) as is_exported
    from sightings
    left join {{ ref('purposes') }} as purposes
        on sightings.written_channel = purposes.purpose and (purposes.is_channel or sightings.kind = 'withdrawal')
    group by all

),

-- An export corrects a suppression's end by dropping its row and adding one that is otherwise the same.
replaced as (

    select distinct earlier.bar_id
    from merged as earlier
    inner join merged as later
        on
            earlier.customer_id = later.customer_id
            and earlier.kind = later.kind
            and earlier.channel is not distinct from later.channel
            and earlier.reason is not distinct from later.reason
            and earlier.began is not distinct from later.began
    where not earlier.is_exported and later.is_exported and not later.is_recorded and earlier.seen_at < later.seen_at

)

select
    coalesce(merged.bar_id, md5(concat_ws(
        '|', merged.seen_at, merged.customer_id, merged.kind, merged.channel, merged.reason, merged.began, merged.ends_on
    ))) as bar_id,
    merged.* except (bar_id, began, is_recorded, bears_on_a_rule),
    case
        when replaced.bar_id is not null then 'replaced'
        when merged.kind = 'suppression' and not merged.is_exported and settings.current_suppressions_only and settings.has_suppressions
            then 'dropped'
    end as ended_because,
    merged.bears_on_a_rule and not merged.is_recorded and (merged.bar_id is not null or {{ is_publishing() }}) as is_unrecorded
from merged
left join replaced on merged.bar_id = replaced.bar_id
cross join {{ ref('run_settings') }} as settings
