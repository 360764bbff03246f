{{ config(materialized='replaced_view') }}

with customers as (

    select count(*) as n from {{ ref('audience') }}

)

select
    estimates.bin as step,
    estimates.predicted * customers.n as budget,
    {{ with_interval('profit', 'estimates.estimate * customers.n', 'estimates.std_error * customers.n') }}
from {{ ref('latest_policy_estimates') }} as estimates
cross join customers
where estimates.metric = 'budget_profit'
