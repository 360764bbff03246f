with settings as (

    select * from {{ ref('run_settings') }}
    where makes_list

),

-- A draft logs nothing, so it need not follow on from the last list.
last_day as (

    select policies.*
    from {{ history('policy_log') }} as policies
    inner join settings on settings.publish
    order by policies.as_of desc
    limit 1

),

in_force as (

    select
        count(*) filter (where bars.ended_because = 'dropped') as dropped,
        count(*) as suppressions
    from {{ ref('bars') }} as bars
    inner join settings on coalesce(bars.ends_on >= settings.as_of, true)
    where bars.kind = 'suppression'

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
        unused.origin, ': the ', unused.kind, ' ', unused.name, ' could be ', unused.could_be, ', but no rule reads it. ', unused.way_out
    )
from {{ ref('unused_inputs') }} as unused
cross join settings
where unused.could_be is not null

union all

select concat('events: ', words.faulty_rows, ' rows of the opt-out ', words.word, ' cannot be used. Correct them: see rejected_rows.')
from {{ ref('event_words') }} as words
cross join settings
where words.meaning in ('unsubscribe', 'complaint') and words.faulty_rows > 0

union all

select
    concat(
        'The suppressions table has lost ', in_force.dropped, ' of the ', in_force.suppressions, ' rows in force. ',
        'Check the export; if it is right, run once with max_lifted_share: 1.'
    )
from in_force
cross join settings
-- In a small table, a row or two is no sudden loss.
where in_force.dropped > greatest(settings.max_lifted_share * in_force.suppressions, least(2, 0.2 * in_force.suppressions))

union all

select
    concat(
        ids.table_name, ': ', ids.unmatched, ' of ', ids.ids, ' ids match no customer, so they seem to be another kind of id. ',
        'Export the ids that the customers have',
        case when ids.table_name = 'suppressions' then '; or, if none of them is a customer, set waive: [suppressions].' else '.' end
    )
from {{ ref('unmatched_ids') }} as ids
inner join settings on not (ids.table_name = 'suppressions' and settings.waives_suppressions)
where 2 * ids.of_another_kind > ids.ids or (ids.table_name = 'suppressions' and ids.unmatched = ids.ids and ids.ids >= 20)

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

select
    concat(
        'Decisions are logged up to ', last_day.as_of, ', so none can be made for the earlier ', settings.as_of,
        '. If that list was never sent, void its day.'
    )
from last_day
inner join settings on last_day.as_of > settings.as_of

union all

select concat('The salt was ', last_day.salt, '. Another would draw a new permanent holdout, so set it back.')
from last_day
inner join settings on last_day.salt <> settings.salt
