-- A spreadsheet strips zeros from ids, and then a suppression protects nobody.
with refusals as (

    select 'suppressions' as table_name, customer_id from {{ ref('staged_suppressions') }}
    union distinct
    select table_name, customer_id from {{ ref('opt_outs') }}

),

{% set loosely = "lower(trim(leading '0' from {}.customer_id))" %}
lookalikes as (

    select
        {{ loosely.format('customers') }} as loose_id,
        min(customers.customer_id) as customer_id
    from {{ ref('current_customers') }} as customers
    where {{ loosely.format('customers') }} in (select {{ loosely.format('refusals') }} from refusals)
    group by all

)

select
    refusals.table_name,
    count(*) as ids,
    count(*) filter (where customers.customer_id is null) as unmatched,
    min(concat(refusals.customer_id, ' for ', lookalikes.customer_id))
    filter (where customers.customer_id is null and lookalikes.customer_id is not null) as near_match
from refusals
left join (select distinct customer_id from {{ ref('known_households') }}) as customers
    on refusals.customer_id = customers.customer_id
left join lookalikes on {{ loosely.format('refusals') }} = lookalikes.loose_id
group by all
