with last_fits as (

    select
        action_id,
        max(trained_on) as trained_on
    from {{ ref('model_registry') }}
    group by all

),

earlier as (

    select decisions.*
    from {{ history('decision_log') }} as decisions
    inner join {{ ref('policy_settings') }} as settings on decisions.as_of < settings.as_of

),

-- A test cell is full until a model has read its result.
unread as (

    select
        earlier.action_id,
        count(*) as enrolled,
        max(earlier.as_of) as last_enrolled_on
    from earlier
    inner join {{ ref('staged_actions') }} as actions on earlier.action_id = actions.action_id
    left join last_fits on earlier.action_id = last_fits.action_id
    where
        earlier.is_test
        and earlier.arm <> 'holdout'
        and coalesce(earlier.as_of + actions.window_days > last_fits.trained_on, true)
    group by all

),

eligible as (

    select
        action_id,
        count(*) as candidates
    from {{ ref('candidates') }}
    where excluded_because is null
    group by all

),

places as (

    select
        actions.action_id,
        unread.last_enrolled_on,
        actions.sent_by = 'test' as is_test,
        coalesce(unread.enrolled, 0) as enrolled,
        coalesce(eligible.candidates, 0) as candidates,
        case when actions.sent_by = 'test' then greatest(0, settings.test_size - coalesce(unread.enrolled, 0)) end
            as open_places
    from {{ ref('action_policies') }} as actions
    left join unread on actions.action_id = unread.action_id
    left join eligible on actions.action_id = eligible.action_id
    cross join {{ ref('policy_settings') }} as settings

)

select
    places.*,
    -- Drawn a little generously and then cut to size, and never from more than half of those eligible in one run.
    case when places.is_test then least(0.5, 1.1 * places.open_places / (1 - settings.holdout_share) / greatest(1, places.candidates)) end
        as test_rate,
    -- The share is for a month, so a run gets the part of a month that has passed since the last one.
    settings.explore_share
    * least(1, {{ days_between('(select max(as_of) from earlier)', 'settings.as_of') }} / 30.4375e0) as explore_rate
from places
cross join {{ ref('policy_settings') }} as settings
