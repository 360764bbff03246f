{{ config(materialized='replaced_view') }}

with versions as (

    select
        customers.customer_id,
        {{ household_or_own('customers', 'count(customers.household_id) over () > 0') }} as household_id,
        customers.effective_on,
        customers.known_on,
        row_number() over (partition by customers.customer_id order by customers.effective_on, customers.version_order) = 1
            as is_first,
        lead(customers.effective_on)
            over (partition by customers.customer_id order by customers.effective_on, customers.version_order)
            as next_on
    from {{ ref('staged_customers') }} as customers

)

-- Nothing is known of the time before a customer's first version, so that version reaches back.
select
    customer_id,
    household_id,
    case when is_first then cast('0001-01-01' as date) else effective_on end as first_day,
    coalesce(next_on - 1, cast('9999-12-31' as date)) as last_day,
    case when not is_first then known_on end as known_on
from versions

union all

-- Those who have left the export keep the household that they were logged in, if there was only one.
select
    earlier.customer_id,
    min(earlier.household_id) as household_id,
    cast('0001-01-01' as date) as first_day,
    cast('9999-12-31' as date) as last_day,
    null as known_on
from {{ ref('seen_households') }} as earlier
where not exists (select 1 from {{ ref('staged_customers') }} as customers where customers.customer_id = earlier.customer_id)
group by earlier.customer_id
having count(*) = 1
