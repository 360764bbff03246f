-- One row per remembered bar that today's export lacks, and that still keeps a customer off the list.
with grants as (

    select customer_id, purpose, effective_at from {{ ref('staged_consent') }}
    where granted

)

select
    bars.customer_id,
    bars.kind,
    bars.channel,
    bars.reason,
    bars.starts_at,
    bars.ends_on
from {{ ref('bars') }} as bars
cross join {{ ref('run_settings') }} as settings
anti join grants
    on
        bars.kind <> 'suppression'
        and bars.customer_id = grants.customer_id
        and coalesce(bars.channel, grants.purpose) = grants.purpose
        and bars.starts_at < grants.effective_at
where
    not bars.is_exported
    and bars.ended_because is null
    and coalesce(bars.ends_on >= settings.as_of, true)
    and bars.customer_id in (select written_id from {{ ref('barred_ids') }} where is_customer)
