{{ config(materialized='replaced_view') }}

select
    profit.subject as policy,
    profit.trained_on as measured_on,
    least(1, gap.predicted) as contacts_per_customer,
    profit.predicted as cost_per_customer,
    {{ with_interval('profit_per_customer', 'profit.estimate', 'profit.std_error') }},
    {{ with_interval('our_advantage', 'gap.estimate', 'gap.std_error') }}
from {{ ref('latest_policy_estimates') }} as profit
inner join {{ ref('latest_policy_estimates') }} as gap on profit.subject = gap.subject and gap.metric = 'policy_gap'
where profit.metric = 'policy_profit'
