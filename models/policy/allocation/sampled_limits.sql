{{ config(materialized='replaced_view') }}

-- The sample gets as much of each limit as it has of all that the options would draw on it.
with demand as (

    select
        limit_number,
        coalesce(sum(amount) filter (where is_sampled), 0) / nullif(sum(amount), 0) as share
    from ({{ limit_usage(ref('nudged_options')) }}) as usage
    group by all

)

select
    limits.limit_number,
    limits.remaining * round(coalesce(demand.share, 0), 8) as remaining
from {{ ref('open_limits') }} as limits
left join demand on limits.limit_number = demand.limit_number
