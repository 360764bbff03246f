-- One row per id on a bar and id that it stands for: itself, and any customer's that could be it written another way.
with written as (

    select distinct customer_id from {{ ref('bars') }}

)

select
    written_id,
    customer_id,
    bool_or(is_customer) as is_customer
from (
    select customer_id as written_id, customer_id, false as is_customer from written
    union all
    select written.customer_id, customers.customer_id, true
    from written
    inner join {{ ref('known_households') }} as customers
        on {{ loose_id('written.customer_id') }} = {{ loose_id('customers.customer_id') }}
) as pairs
group by all
