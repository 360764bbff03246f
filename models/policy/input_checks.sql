{{ config(materialized='view') }}

with settings as (

    select * from {{ ref('run_settings') }}
    where makes_list

),

last_day as (

    select * from {{ source('nextbest_state', 'policy_log') }}
    order by as_of desc
    limit 1

)

select message from {{ ref('unmatched_names') }}
where near_match is not null

{% for table_name in ['consent', 'suppressions'] %}
    union all

    select 'There is no {{ table_name }} table. Supply one, or state that none exists with waive: [{{ table_name }}].'
    from settings
    where not has_{{ table_name }} and not waives_{{ table_name }}
{% endfor %}

union all

select
    concat(
        'The suppressions table has shrunk from ', last_day.suppression_rows, ' rows to ', settings.suppression_rows,
        '. Check the export; if it is right, run once with waive: [suppressions].'
    )
from last_day
inner join settings on settings.has_suppressions and not settings.waives_suppressions
where 2 * settings.suppression_rows < last_day.suppression_rows

union all

select
    concat(
        ids.table_name,
        case
            when ids.near_match is not null
                then concat(': some ids match a customer only without leading zeros or case (', ids.near_match, ').')
            else concat(': ', ids.unmatched, ' of ', ids.ids, ' ids match no customer.')
        end,
        ' Export them as text, with the same ids as the customers.'
    )
from {{ ref('unmatched_ids') }} as ids
cross join settings
where ids.near_match is not null or (ids.table_name = 'suppressions' and 2 * ids.unmatched > ids.ids)

union all

select
    concat(
        'The orders feed is stale: its last order before ', feed.as_of, ' is ', coalesce(cast(feed.last_order_on as string), 'missing'),
        '. Refresh it, set as_of, or raise max_feed_age_days.'
    )
from {{ ref('orders_feed') }} as feed
inner join settings on not settings.is_experiment
where coalesce(feed.trusted_until < feed.as_of, true)

union all

select concat('Decisions are logged up to ', last_day.as_of, ', so none can be made for the earlier ', settings.as_of, '.')
from last_day
inner join settings on last_day.as_of > settings.as_of

union all

select concat('The list of ', settings.as_of, ' was voided, and a day is decided only once. Set as_of to a later day.')
from settings
where settings.as_of in ({{ voided_days() }})

union all

select concat('The salt was ', last_day.salt, '. Another would draw a new permanent holdout, so set it back.')
from last_day
inner join settings on last_day.salt <> settings.salt
