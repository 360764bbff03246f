{{ config(materialized='replaced_table') }}

select
    settings.as_of,
    min(orders.ordered_on) as first_order_on,
    max(orders.ordered_on) as last_order_on,
    min(orders.ordered_on) - cast(settings.max_feed_age_days as int) as trusted_from,
    -- Later than this, an absence of orders means that the feed has stopped, not that nobody bought.
    max(orders.ordered_on) + cast(settings.max_feed_age_days as int) as trusted_until
from {{ ref('run_settings') }} as settings
left join {{ ref('staged_orders') }} as orders on settings.as_of > orders.known_on
group by settings.as_of, settings.max_feed_age_days
