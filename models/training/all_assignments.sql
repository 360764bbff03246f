{{ config(materialized='replaced_view') }}

-- Campaigns run elsewhere, and our own earlier decisions, which need no export or import to teach the next models.
with own as (

    select decisions.*
    from {{ history('decision_log') }} as decisions
    inner join {{ ref('run_settings') }} as settings on decisions.as_of < settings.as_of and not settings.is_experiment
    where decisions.customer_id is not null

)

select
    imported.* except (known_on),
    cast(imported.assigned_at as date) as assigned_on,
    1.0 as selection_probability,
    cast(null as double) as outcome_if_control,
    false as is_model_pick,
    false as is_own
from {{ ref('staged_assignments') }} as imported
inner join {{ ref('run_settings') }} as settings on imported.known_on < settings.as_of
anti join own
    on imported.customer_id = own.customer_id and imported.action_id = own.action_id and own.as_of = cast(imported.assigned_at as date)

union all

select
    concat('nextbest ', as_of, ' ', chosen_by) as campaign_id,
    action_id,
    customer_id,
    cast(as_of as timestamp) as assigned_at,
    arm = 'treated' as treated,
    probability / (1 - holdout_share) as probability,
    true as randomised,
    household_id,
    null as given_outcome,
    null as given_pre_outcome,
    as_of as assigned_on,
    selection_probability,
    outcome_if_control,
    chosen_by = 'model' as is_model_pick,
    true as is_own
from own
-- The permanent holdout has never been contacted, so its past differs from that of both arms.
where arm <> 'holdout'
