{{ config(materialized='replaced_view') }}

-- A feature over the last N days grows by the clock alone until the orders reach back that far.
with history as (

    select min({{ days_between('feed.first_order_on', 'definitions.last_assigned_on') }}) as days
    from {{ ref('action_definitions') }} as definitions
    cross join {{ ref('orders_feed') }} as feed

)

select catalog.feature
from {{ ref('feature_catalog') }} as catalog
cross join history
where catalog.is_drift_exempt or try_cast(regexp_extract(catalog.feature, '_([0-9]+)d$', 1) as int) > history.days
