{{ config(materialized='replaced_table') }}

with siteless as (

    select
        customers.customer_id,
        settings.as_of
    from {{ ref('current_customers') }} as customers
    cross join {{ ref('run_settings') }} as settings
    where customers.site_id is null

),

last_sites as ({{ last_sites('siteless', ref('staged_orders')) }})

select
    customers.customer_id,
    customers.household_id,
    coalesce(customers.site_id, last_sites.site_id) as site_id
from {{ ref('current_customers') }} as customers
left join last_sites on customers.customer_id = last_sites.customer_id
where customers.in_audience
