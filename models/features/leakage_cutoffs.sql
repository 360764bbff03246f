-- One row per past date at which features are replayed. Today has no future to leak.
with campaign_dates as (

    select distinct action_id, is_own, assigned_on from {{ ref('leakage_assignments') }}

),

span as (

    select
        min(assigned_on) as first_on,
        max(assigned_on) as last_on
    from campaign_dates

),

waits as (

    select
        campaigns.action_id,
        campaigns.is_own,
        campaigns.assigned_on,
        min({{ days_between('campaigns.assigned_on', 'conversions.known_on') }}) as days_to_conversion
    from campaign_dates as campaigns
    left join (select distinct action_id, known_on from {{ ref('staged_conversions') }}) as conversions
        on campaigns.action_id = conversions.action_id and campaigns.assigned_on <= conversions.known_on
    group by all

),

-- A leak shows best at the campaign that a conversion followed soonest.
one_for_each_action as (

    select assigned_on
    from waits
    qualify row_number() over (partition by action_id, is_own order by days_to_conversion asc nulls last, assigned_on desc) = 1

),

{% set days_of_orders = days_between('feed.first_order_on', 'feed.last_order_on') %}
cutoffs as (

    select first_on as cutoff, true as is_for_every_family from span
    union all
    select last_on, true from span
    union all
    select assigned_on, false from one_for_each_action
    union all
    -- The first campaign may be older than the exports, and the last may be yesterday's. This date has data on both sides.
    select feed.last_order_on - least(21, cast(floor({{ days_of_orders }} / 4) as int)), true
    from {{ ref('orders_feed') }} as feed
    union all
    -- Without two campaign dates, the middle of the order history stands in.
    select feed.last_order_on - cast(floor({{ days_of_orders }} / 2) as int), true
    from {{ ref('orders_feed') }} as feed
    inner join span on span.first_on is not distinct from span.last_on

)

select
    cutoff,
    bool_or(is_for_every_family) as is_for_every_family
from cutoffs
where cutoff is not null
group by cutoff
