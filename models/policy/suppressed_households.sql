-- A suppression applies until it has ended, even if it has not begun.
with in_force as (

    select held.*
    from ({{ suppression_rules() }}) as held
    inner join {{ ref('run_settings') }} as settings on coalesce(held.ends_on >= settings.as_of, true)

),

-- A customer whose own row was rejected still protects the household that it named.
members as (

    select
        customer_id,
        household_id
    from {{ ref('known_households') }}
    union all
    select
        customer_id,
        household_id
    from ({{ checked_rows('customers') }}) as checked
    where rejected_because <> 'exact repeat' and household_id is not null

),

reached as (

    select members.household_id, in_force.channel
    from in_force
    inner join members on in_force.customer_id = members.customer_id
    union distinct
    select household_id, channel from in_force
    where household_id is not null

)

select * from reached
union distinct
-- Somebody whose own household has been blanked is still protected by the one that they were seen in.
select customers.household_id, reached.channel
from reached
inner join {{ ref('known_households') }} as former on reached.household_id = former.household_id and former.is_former
inner join {{ ref('current_customers') }} as customers on former.customer_id = customers.customer_id
