-- One row per customer and household that they have ever been seen in.
with exported as (

    select customer_id, household_id, false as is_rejected from {{ ref('staged_customers') }}
    union all
    select customer_id, household_id, true from ({{ checked_rows('customers') }}) as checked
    where rejected_because not in ('exact repeat', 'erased', 'ignored')

),

sightings as (

    select customer_id, household_id, false as is_rejected, true as is_recorded, true as is_kept
    from {{ source('nextbest_state', 'household_log') }}
    union all
    select *, false, false, true from ({{ still_waiting('household_log', 'waiting_households') }}) as waiting
    union all
    select *, false, {{ is_publishing() }} from exported
    where customer_id is not null and household_id is not null

)

select
    customer_id,
    household_id,
    bool_or(is_rejected) as is_rejected,
    bool_or(is_kept) and not bool_or(is_recorded) as is_unrecorded
from sightings
group by all
