{{ config(materialized='replaced_table', pre_hook="{{ stop_on(ref('input_summary')) }}") }}

-- Households and sites follow the newest data, as the rules do: someone who moved this morning has moved.
with latest as (

    select
        customers.customer_id,
        customers.household_id,
        customers.site_id,
        customers.acquisition_channel,
        bool_or(customers.in_audience and customers.known_on < settings.as_of)
            over (partition by customers.customer_id) as in_audience
    from {{ ref('staged_customers') }} as customers
    cross join {{ ref('run_settings') }} as settings
    qualify row_number() over (
        partition by customers.customer_id
        order by customers.effective_on > settings.as_of asc, customers.effective_on desc, customers.version_order desc
    ) = 1

),

households as (

    select count(household_id) > 0 as are_given from latest

)

select
    latest.customer_id,
    latest.site_id,
    latest.acquisition_channel,
    latest.in_audience,
    latest.household_id is not null as has_household,
    {{ household_or_own('latest', 'households.are_given') }} as household_id,
    {{ sample_order('latest.customer_id') }} as sample_order
from latest
cross join households
