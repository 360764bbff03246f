{{ config(materialized='replaced_view') }}

select
    bars.bar_id,
    bars.customer_id,
    bars.ended_because,
    'nextbest' as decided_by,
    cast(null as string) as reason,
    settings.as_of
from {{ ref('bars') }} as bars
cross join {{ ref('run_settings') }} as settings
where bars.ended_because is not null
