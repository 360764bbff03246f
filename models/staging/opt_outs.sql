{{ config(materialized='table') }}

with refusals as (

    select 'consent' as table_name, customer_id, purpose, 'unsubscribe' as event, effective_at, known_on
    from {{ ref('staged_consent') }}
    where not granted
    union all
    select 'events', customer_id, channel, event, occurred_at, known_on from {{ ref('staged_events') }}
    where event in ('unsubscribe', 'complaint')

),

purposes as (

    select channel as purpose from ({{ known_channels() }}) as channels
    union distinct
    select 'vehicle_data'
    union distinct
    select purpose from {{ ref('staged_consent') }}
    where granted

)

-- A refusal of something that we do not know may be a misspelling, so its purpose is left empty: every channel.
select
    refusals.* except (purpose),
    purposes.purpose
from refusals
left join purposes on refusals.purpose = purposes.purpose and purposes.purpose not in ('all', 'any', 'marketing')
