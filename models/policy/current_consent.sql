with channels as (

    select distinct channel from {{ ref('staged_actions') }}

),

consent as (

    select customer_id, purpose, granted, effective_at from {{ ref('staged_consent') }}
    where granted
    union all
    select opt_outs.customer_id, coalesce(opt_outs.purpose, channels.channel), false, opt_outs.effective_at
    from {{ ref('opt_outs') }} as opt_outs
    left join channels on opt_outs.purpose is null
    -- Where consent is waived, those with no record are judged too.
    union all
    select customers.customer_id, channels.channel, null, null
    from {{ ref('current_customers') }} as customers
    cross join channels
    inner join {{ ref('run_settings') }} as settings on settings.waives_consent and not settings.has_consent

)

-- A withdrawal counts as soon as it is on file.
select
    consent.customer_id,
    consent.purpose
from consent
cross join {{ ref('run_settings') }} as settings
group by all
having {{ consent_stands('settings.as_of') }}
