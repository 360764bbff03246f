{{ config(materialized='replaced_table') }}

-- The names that an opt-out or a suppression can be limited to. Any other may be a misspelling, and covers every channel.
with channels as (

    select channel from {{ ref('staged_actions') }}
    union distinct
    select channel from {{ ref('staged_channels') }}

),

granted as (

    select purpose from {{ ref('staged_consent') }}
    where granted
    union distinct
    select 'vehicle_data'

),

names as (

    select channel as purpose, true as is_channel from channels
    union all
    -- Consent also has purposes that are not channels: those that somebody grants, unless they look like a channel misspelt.
    select granted.purpose, false
    from granted
    anti join channels on translate(granted.purpose, '_ -.', '') = translate(channels.channel, '_ -.', '')

)

select * from names
where purpose not in ('all', 'any', 'marketing')
