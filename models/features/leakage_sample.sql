-- One row per customer on whom features are replayed. A leak shows only in those to whom something happened on or after
-- a cutoff, and they may be rare, so they are added to the random sample.
with anyone as (

    select customer_id from {{ ref('current_customers') }}
    order by sample_order
    limit 2000

),

buyers as (

    select orders.customer_id
    from {{ ref('staged_orders') }} as orders
    inner join {{ ref('leakage_cutoffs') }} as cutoffs on orders.known_on = cutoffs.cutoff
    qualify dense_rank() over (partition by cutoffs.cutoff order by orders.customer_id) <= 100

),

assigned as (

    select assignments.*
    from {{ ref('leakage_assignments') }} as assignments
    inner join {{ ref('leakage_cutoffs') }} as cutoffs on assignments.assigned_on = cutoffs.cutoff

),

each_arm as (

    select customer_id
    from assigned
    qualify row_number() over (partition by assigned_on, action_id, is_own, treated order by customer_id) <= 20

),

-- The first to convert in each arm, and among those who were in neither.
converters as (

    select conversions.customer_id
    from {{ ref('staged_conversions') }} as conversions
    inner join {{ ref('staged_actions') }} as actions on conversions.action_id = actions.action_id
    inner join {{ ref('leakage_cutoffs') }} as cutoffs
        on conversions.known_on between cutoffs.cutoff and cutoffs.cutoff + actions.window_days
    left join assigned
        on
            conversions.customer_id = assigned.customer_id
            and conversions.action_id = assigned.action_id
            and cutoffs.cutoff = assigned.assigned_on
    qualify row_number() over (
        partition by cutoffs.cutoff, conversions.action_id, assigned.treated
        order by conversions.known_on, conversions.customer_id
    ) <= 20

),

sampled as (

    select customer_id from anyone
    union distinct
    select customer_id from buyers
    union distinct
    select customer_id from each_arm
    union distinct
    select customer_id from converters

)

select
    customer_id,
    coalesce(lead(customer_id) over (order by customer_id), min(customer_id) over ()) as other_id
from sampled
