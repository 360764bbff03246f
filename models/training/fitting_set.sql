{{ config(materialized='replaced_view') }}

select
    training.* except (probability),
    -- Where nothing overlaps, the trimmed rows are all there is; the action is then untested.
    least(greatest(evidence.probability, 0.0001), 0.9999) as probability,
    training.closes_on <= plan.test_from as trains_evaluation,
    training.closes_on <= plan.gate_from as trains_gate,
    training.assigned_on >= plan.gate_from as is_in_gate,
    not evidence.is_trimmed and coalesce(training.assigned_on >= plan.test_from, true) as is_held_out
from {{ ref('training_set') }} as training
inner join {{ ref('evidence_rows') }} as evidence on training.row_id = evidence.row_id
inner join {{ ref('fit_plan') }} as plan on training.action_id = plan.action_id
where not evidence.is_trimmed or plan.smaller_arm is null
