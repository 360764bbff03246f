{{ config(materialized='replaced_view') }}

select 'leakage' as check_name, min(message) as message
from {{ ref('leakage_checks') }}
where message is not null
group by family, variant = 'undated'

union all

select 'protected_attributes', message from {{ ref('feature_catalog') }}
where message is not null

union all

select
    check_name,
    concat(count(*), ' messages on the list break the ', check_name, ' rule. The table list_violations has them.')
from {{ ref('list_violations') }}
group by check_name

union all

select 'limits', concat(count(*), ' households are on the list more than once.')
from (select household_id from {{ ref('proposed_list') }} group by all having count(*) > 1) as repeated
having count(*) > 0

union all

select
    'limits',
    concat('The list uses ', used, ' of ', concat_ws(' ', kind, channel, resource, site_id), ', which allows ', allowed, '.')
from {{ ref('limit_use') }}
where {{ exceeds('used', 'allowed') }}

union all

select 'limits', concat(count(*), ' messages on the list are to the permanent holdout or are excluded by a rule.')
from {{ ref('proposed_list') }} as list
left join {{ ref('household_draws') }} as draws on list.household_id = draws.household_id
left join {{ ref('candidates') }} as candidates
    on list.customer_id = candidates.customer_id and list.action_id = candidates.action_id
where draws.in_holdout or candidates.excluded_because is not null
having count(*) > 0

union all

select 'inputs', message from {{ ref('input_checks') }}
