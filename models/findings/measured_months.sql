-- A month is settled once its last window has been closed for four weeks. Its figures are then kept, and measured again
-- only if its campaigns or its sales are corrected.
with months as (

    select
        campaigns.action_id,
        campaigns.month,
        concat_ws(' ', actions.attribution_rule, sum(campaigns.n_treated), sum(campaigns.n_control)) as arms,
        campaigns.month + 31 + actions.window_days as closed_by
    from {{ ref('campaigns') }} as campaigns
    inner join {{ ref('staged_actions') }} as actions on campaigns.action_id = actions.action_id
    where campaigns.is_comparable and campaigns.randomised
    group by campaigns.action_id, campaigns.month, actions.attribution_rule, actions.window_days

),

sales as (

    select ordered_on as sold_on, count(category) + count(*) as n, sum(amount) as amount from {{ ref('staged_orders') }}
    group by all
    union all
    select cast(converted_at as date), count(*), sum(amount) from {{ ref('staged_conversions') }}
    group by all

),

witnessed as (

    select
        months.action_id,
        months.month,
        feed.as_of as measured_on,
        concat_ws(' ', months.arms, sum(sales.n), sum(sales.amount)) as witness,
        -- An experiment has no sales by which to notice a correction.
        months.closed_by + 28 <= feed.as_of and count(sales.n) > 0 as is_settled
    from months
    cross join {{ ref('orders_feed') }} as feed
    left join sales on months.month <= sales.sold_on and months.closed_by > sales.sold_on
    group by months.action_id, months.month, months.arms, months.closed_by, feed.as_of

)

select
    witnessed.*,
    kept.action_id is not null and witnessed.is_settled as is_kept
from witnessed
left join {{ history('month_log') }} as kept
    on witnessed.action_id = kept.action_id and witnessed.month = kept.month and witnessed.witness = kept.witness
