{{ config(materialized='replaced_view') }}
{% set send = ['quarter', 'customer_id', 'household_id', 'channel', 'action_id', 'decision_id', 'sent_at'] %}
{% set sends = 'sends.' ~ send | join(', sends.') %}
{% set decision_log = history('decision_log') %}

with suppressed as (

    select
        {{ sends }},
        not bool_or(
            sends.suppression_known_on is not null
            and greatest(sends.suppression_known_on, sends.member_known_on, sends.household_known_on) < sends.sent_on
            and not sends.may_have_moved
        ) as is_doubtful
    from ({{ suppressed_messages(ref('audited_sends')) }}) as sends
    group by {{ sends }}

),

consent as (

    select customer_id, purpose, granted, effective_at, known_on, true as is_channels_record
    from {{ ref('staged_consent') }}
    where granted
    union all
    select
        opt_outs.customer_id,
        coalesce(opt_outs.purpose, channels.channel) as purpose,
        false as granted,
        opt_outs.effective_at,
        opt_outs.known_on,
        opt_outs.table_name = 'consent' and opt_outs.purpose is not null as is_channels_record
    from {{ ref('opt_outs') }} as opt_outs
    left join (select distinct channel from {{ ref('staged_contacts') }}) as channels on opt_outs.purpose is null

),

records as (

    select
        customer_id,
        purpose,
        min(effective_at) filter (where granted) as first_granted_at,
        min(effective_at) filter (where not granted) as first_withdrawn_at
    from consent
    group by all

),

-- Nearly every send comes after a grant and before any withdrawal, and needs no closer look.
questionable as (

    select sends.*
    from {{ ref('audited_sends') }} as sends
    inner join {{ ref('run_settings') }} as settings on settings.has_consent or settings.waives_consent
    left join records on sends.customer_id = records.customer_id and sends.channel = records.purpose
    where records.first_withdrawn_at <= sends.sent_at or not coalesce(records.first_granted_at <= sends.sent_at, not settings.has_consent)

),

unconsented as (

    select
        {{ sends }},
        {{ consent_stands('sends.sent_on', 'consent.known_on < sends.sent_on') }}
        -- A record that opens with a later withdrawal has lost the grant that came before it, if there was one.
        or coalesce(
            min(consent.effective_at) filter (where consent.is_channels_record and not consent.granted)
            = min(consent.effective_at) filter (where consent.is_channels_record)
            and min(consent.effective_at) > sends.sent_at,
            false
        ) as is_doubtful
    from questionable as sends
    cross join {{ ref('run_settings') }} as settings
    left join consent on sends.customer_id = consent.customer_id and sends.channel = consent.purpose
    group by {{ sends }}
    having not {{ consent_stands('sends.sent_on', 'consent.effective_at <= sends.sent_at') }}

),

-- Only our own actions are withheld from anybody, and a message that a list asked for was withheld from nobody.
unlisted as (

    select
        sends.*,
        named.arm as named_arm
    from {{ ref('audited_sends') }} as sends
    left join {{ decision_log }} as named on sends.decision_id = named.decision_id
    where
        not coalesce(named.arm = 'treated' and named.customer_id = sends.customer_id, false)
        and (
            named.decision_id is not null
            or sends.action_id in (select policies.action_id from {{ history('policy_log') }} as policies)
        )

),

holdouts as (

    select
        as_of as first_day,
        max(holdout_share) as holdout_share,
        coalesce(lead(as_of) over (order by as_of) - 1, cast('9999-12-31' as date)) as last_day
    from {{ decision_log }}
    group by as_of

),

held_out as (

    select distinct
        {{ sends }},
        coalesce(sends.named_arm, '') <> 'holdout' and coalesce(sends.household_known_on >= sends.sent_on, false) as is_doubtful
    from unlisted as sends
    inner join holdouts on sends.sent_on between holdouts.first_day and holdouts.last_day
    cross join {{ ref('run_settings') }} as settings
    left join {{ source('nextbest_state', 'household_spellings') }} as spellings on sends.household_id = spellings.household_id
    where
        sends.named_arm = 'holdout'
        or (sends.household_id is not null and {{ holdout_draw('sends.household_id') }} < holdouts.holdout_share)

),

controls as (

    select {{ sends }}
    from unlisted as sends
    where sends.named_arm = 'control'
    union distinct
    select {{ sends }}
    from unlisted as sends
    inner join {{ decision_log }} as withheld
        on sends.household_id = withheld.household_id and sends.action_id = withheld.action_id and withheld.arm = 'control'
    left join {{ ref('staged_actions') }} as actions on sends.action_id = actions.action_id
    where sends.sent_on between withheld.as_of and withheld.as_of + coalesce(actions.window_days, 1) - 1

)

select 'suppression' as violation, * from suppressed
union all
select 'consent' as violation, * from unconsented
union all
select 'holdout' as violation, * from held_out
union all
select 'control' as violation, *, false as is_doubtful from controls
