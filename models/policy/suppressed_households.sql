-- One row per household and channel that it may not be contacted on. An empty channel is all.
with in_force as (

    -- A suppression applies until it has ended, even if it has not begun.
    select held.customer_id, held.household_id, held.channel
    from {{ ref('suppressions_on_file') }} as held
    inner join {{ ref('run_settings') }} as settings on coalesce(held.ends_on >= settings.as_of, true)

    union all

    -- Somebody who was erased may have come back with their id written another way.
    select customers.customer_id, null, null
    from {{ ref('current_customers') }} as customers
    inner join {{ source('nextbest_state', 'erasure_log') }} as erasures
        on {{ one_way_digest(loose_id('customers.customer_id')) }} = erasures.loose_digest

),

reached as (

    select coalesce(in_force.household_id, members.household_id) as household_id, in_force.channel
    from in_force
    left join {{ ref('known_households') }} as members on in_force.customer_id = members.customer_id

)

-- A member whose own household has been blanked is still reached through the one that they were seen in.
select distinct
    customers.household_id,
    reached.channel
from reached
inner join {{ ref('known_households') }} as members
    on {{ loose_id('reached.household_id') }} = {{ loose_id('members.household_id') }}
inner join {{ ref('current_customers') }} as customers on members.customer_id = customers.customer_id
