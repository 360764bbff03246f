{{ config(materialized='replaced_view') }}

-- One row per customer, action and past campaign date, imported or our own. A flat experiment has no future to leak.
with assigned as (

    select
        customer_id,
        action_id,
        cast(assigned_at as date) as assigned_on,
        treated,
        false as is_own
    from {{ ref('staged_assignments') }}

    union all

    select
        customer_id,
        action_id,
        as_of as assigned_on,
        arm = 'treated' as treated,
        true as is_own
    from {{ history('decision_log') }} as decisions
    where customer_id is not null

)

select assigned.*
from assigned
inner join {{ ref('run_settings') }} as settings on assigned.assigned_on < settings.as_of and not settings.is_experiment
