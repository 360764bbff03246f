select
    challengers.model_version,
    challengers.action_id,
    challengers.as_of as trained_on,
    challengers.fit_reason,
    challengers.learner,
    plan.attribution_rule,
    plan.definition,
    plan.witness,
    plan.witness_treated,
    plan.witness_control,
    plan.closed_rows,
    challengers.evaluated_on,
    plan.last_assigned_on as trained_through,
    gate.* except (model_version),
    challengers.model,
    (select coalesce(max(fit_number), 0) + 1 from {{ source('nextbest_state', 'model_registry') }}) as fit_number
from {{ ref('challenger_models') }} as challengers
inner join {{ ref('retrain_plan') }} as plan on challengers.action_id = plan.action_id
inner join {{ ref('promotion_gate') }} as gate on challengers.model_version = gate.model_version
