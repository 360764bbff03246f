with taken as (

    select
        limit_number,
        sum(amount) as amount
    from ({{ limit_usage(ref('random_picks')) }}) as usage
    where arm = 'treated'
    group by all

)

select
    limits.*,
    greatest(0, limits.allowed - round(coalesce(taken.amount, 0), 10)) as remaining
from {{ ref('limits') }} as limits
left join taken on limits.limit_number = taken.limit_number
