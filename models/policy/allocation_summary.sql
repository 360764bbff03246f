{{ config(materialized='replaced_view') }}

with list as (

    select
        count(*) as messages,
        round(coalesce(sum(expected_cost), 0), 8) as expected_cost,
        round(coalesce(sum(expected_value), 0), 8) as expected_value
    from {{ ref('proposed_list') }}

)

select
    list.*,
    allocation.value as allocated_value,
    allocation.dual_bound,
    coalesce(1 - allocation.value / nullif(allocation.dual_bound, 0), 0) as gap_to_bound,
    allocation.rotation_cost
from list
inner join {{ ref('allocation') }} as allocation on allocation.dual_bound is not null
