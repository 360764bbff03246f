{{ config(materialized='table') }}

with refusals as (

    select 'consent' as table_name, customer_id, purpose, 'unsubscribe' as event, effective_at, known_on
    from {{ ref('staged_consent') }}
    where not granted
    union all
    select 'events', customer_id, channel, event, occurred_at, known_on from {{ ref('staged_events') }}
    where event in ('unsubscribe', 'complaint')

),

channels as ({{ known_channels() }}),

-- Consent also has purposes that are not channels: those that somebody grants, unless they look like a channel misspelt.
purposes as (

    select channel as purpose, true as is_channel from channels
    union all
    select granted.purpose, false
    from (
        select purpose from {{ ref('staged_consent') }}
        where granted
        union distinct
        select 'vehicle_data'
    ) as granted
    anti join channels on translate(granted.purpose, '_ -.', '') = translate(channels.channel, '_ -.', '')

)

-- A refusal of something that we do not know may be a misspelling, so its purpose is left empty: every channel.
select
    refusals.* except (purpose),
    purposes.purpose
from refusals
left join purposes
    on
        refusals.purpose = purposes.purpose
        and purposes.purpose not in ('all', 'any', 'marketing')
        and (purposes.is_channel or refusals.table_name = 'consent')
