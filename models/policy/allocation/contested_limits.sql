{{ config(materialized='replaced_view') }}

with taken as (

    select
        limit_number,
        sum(amount) as amount
    from ({{ limit_usage(ref('household_turns')) }}) as usage
    where is_chosen and not is_withheld
    group by all

)

select
    limits.limit_number,
    greatest(0, limits.remaining - round(coalesce(taken.amount, 0), 10)) as remaining
from {{ ref('open_limits') }} as limits
left join taken on limits.limit_number = taken.limit_number
