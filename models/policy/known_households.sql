{{ config(materialized='view', pre_hook="{{ remember(
    'household_log',
    '(select distinct customer_id, household_id from ' ~ ref('staged_customers') ~ ' where household_id is not null)',
    ['customer_id', 'household_id']
) }}") }}

select
    customer_id,
    household_id,
    false as is_former
from {{ ref('current_customers') }}

-- Exports often drop the dead, or blank their household, and a death must still protect those left behind.
union all

select
    earlier.customer_id,
    earlier.household_id,
    true as is_former
from {{ source('nextbest_state', 'household_log') }} as earlier
anti join (select customer_id from {{ ref('current_customers') }} where has_household) as housed
    on earlier.customer_id = housed.customer_id
