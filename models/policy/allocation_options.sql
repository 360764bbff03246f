{{ config(materialized='replaced_view') }}

with armed as (

    select
        options.*,
        {{ arm('settings.control_share') }} as arm,
        options.household_id in (select picks.household_id from {{ ref('random_picks') }} as picks) as is_picked
    from {{ ref('options') }} as options
    cross join {{ ref('policy_settings') }} as settings
    where options.expected_value > 0 and not options.is_test

)

select
    * except (channel, resource, site_id, in_holdout, pick_draw, arm_draw, is_test, random_rate, is_drawn),
    -- A household picked at random is still allocated, using nothing up, to learn what it would have been sent.
    is_picked or arm <> 'treated' as is_withheld
from armed
