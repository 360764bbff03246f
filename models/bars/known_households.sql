{{ config(materialized='replaced_view') }}

-- One row per customer and household that their suppression protects.
select
    customer_id,
    household_id,
    false as is_former
from {{ ref('current_customers') }}

-- Exports often drop the dead, or blank their household, and a death must still protect those left behind. A row
-- that was rejected may have been the true one.
union all

select
    earlier.customer_id,
    earlier.household_id,
    true as is_former
from {{ ref('seen_households') }} as earlier
anti join (select customer_id from {{ ref('current_customers') }} where has_household) as housed
    on earlier.customer_id = housed.customer_id and not earlier.is_rejected
