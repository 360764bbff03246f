with valued as (

    select
        scores.customer_id,
        scores.action_id,
        {{ expected_cost('coalesce(scores.outcome_if_treated, actions.treated_mean)') }} as expected_cost,
        case
            when actions.outcome = 'spend' then actions.response_rate
            else coalesce(scores.outcome_if_treated, actions.treated_mean)
        end as expected_bookings,
        case
            when actions.sent_by = 'model' then scores.uplift
            when actions.sent_by = 'rule' then actions.average_effect
            when actions.verdict <> 'untested' then 0
        end * actions.margin as expected_gain
    from {{ ref('customer_scores') }} as scores
    inner join {{ ref('action_policies') }} as actions on scores.action_id = actions.action_id

),

-- Ranked before the joins, while the rows are narrow.
ranked as (

    select
        * except (expected_gain),
        expected_gain - expected_cost as expected_value,
        row_number() over (partition by customer_id order by expected_gain - expected_cost desc nulls last, action_id asc) as rank
    from valued

),

conditions as (

    select
        met.*,
        audience.household_id,
        audience.site_id,
        mot_consent.customer_id is not null as shares_vehicle_data
    from ({{ action_conditions(ref('feature_values')) }}) as met
    inner join {{ ref('audience') }} as audience on met.customer_id = audience.customer_id
    left join {{ ref('current_consent') }} as mot_consent
        on met.customer_id = mot_consent.customer_id and mot_consent.purpose = 'vehicle_data'

),

open_bookings as (

    select distinct
        bookings.customer_id,
        bookings.category
    from {{ ref('staged_bookings') }} as bookings
    cross join {{ ref('run_settings') }} as settings
    where
        bookings.known_on <= settings.as_of
        and bookings.booked_for >= settings.as_of
        and coalesce(bookings.cancelled_on > settings.as_of, true)

),

rules as (

    select
        actions.*,
        channels.max_contacts_per_fortnight = 0 as channel_is_closed,
        actions.action_id in (select action_id from {{ ref('staged_stock') }}) as needs_stock,
        actions.resource in (select resource from {{ ref('staged_capacity') }} where site_id is not null) as needs_site
    from {{ ref('action_policies') }} as actions
    left join {{ ref('staged_channels') }} as channels on actions.channel = channels.channel

)

select
    ranked.customer_id,
    conditions.household_id,
    conditions.site_id,
    ranked.action_id,
    ranked.expected_cost,
    ranked.expected_bookings,
    conditions.as_of,
    actions.channel,
    actions.resource,
    ranked.expected_value,
    ranked.rank,
    nullif(concat_ws(
        ', ',
        case when actions.is_paused then 'paused' end,
        case when household.suppressed then 'suppressed' end,
        case when consent.customer_id is null then 'no_consent' end,
        case when not {{ meets(['is_eligible']) }} then 'not_eligible' end,
        case
            when not {{ meets(['in_mot_window']) }} or (actions.mot_window_days is not null and not conditions.shares_vehicle_data)
                then 'outside_mot_window'
        end,
        case when open_bookings.customer_id is not null then 'open_booking' end,
        case when actions.needs_stock and not coalesce(stock.units > 0, false) then 'out_of_stock' end,
        case when actions.needs_site and capacity.site_id is null then 'not_offered_at_site' end,
        case when household.fatigue or actions.channel_is_closed then 'fatigue' end,
        case when household.cooldown then 'cooldown' end,
        case when household.window_open then 'window_open' end
    ), '') as excluded_because
from ranked
inner join rules as actions on ranked.action_id = actions.action_id
inner join conditions on ranked.customer_id = conditions.customer_id
left join {{ ref('household_exclusions') }} as household
    on conditions.household_id = household.household_id and ranked.action_id = household.action_id
left join {{ ref('current_consent') }} as consent on ranked.customer_id = consent.customer_id and actions.channel = consent.purpose
left join open_bookings
    on ranked.customer_id = open_bookings.customer_id and actions.outcome_category = open_bookings.category
left join {{ ref('staged_stock') }} as stock on ranked.action_id = stock.action_id and conditions.site_id = stock.site_id
left join {{ ref('staged_capacity') }} as capacity
    on actions.resource = capacity.resource and conditions.site_id = capacity.site_id
