{{ config(materialized='replaced_view') }}

-- Worked out from the list itself, not from what the allocation was told.
with list as (

    select
        channel,
        resource,
        site_id,
        count(*) as sends,
        sum(expected_cost) as cost,
        sum(expected_bookings) as bookings
    from {{ ref('proposed_list') }}
    group by all

),

used as (

    select
        limits.limit_number,
        sum(case limits.kind when 'budget' then list.cost when 'max_sends' then list.sends else list.bookings end) as used
    from {{ ref('limits') }} as limits
    inner join list
        on
            limits.kind = 'budget'
            or limits.channel = list.channel
            or (limits.resource = list.resource and (limits.site_id is null or limits.site_id = list.site_id))
    group by all

)

select
    limits.* except (limit_number),
    round(coalesce(used.used, 0), 10) as used,
    prices.shadow_price
from {{ ref('limits') }} as limits
left join used on limits.limit_number = used.limit_number
left join {{ ref('allocation') }} as prices on limits.limit_number = prices.limit_number
