-- Each held-out row of a randomised campaign, with every randomised action that it could have been sent.
with conditions as ({{ action_conditions(ref('training_features')) }}),

compared as (

    select * from {{ ref('held_out_set') }}
    where compares_policies

),

verdicts as (

    select
        challengers.action_id,
        evidence.verdict,
        evidence.average_effect
    from {{ ref('challenger_models') }} as challengers
    inner join {{ ref('model_evidence') }} as evidence on challengers.model_version = evidence.model_version
    where not challengers.is_observational and evidence.verdict <> 'untested'

)

select
    compared.row_id,
    compared.household_id,
    compared.action_id as tested_action_id,
    actions.action_id,
    evidence.treated,
    evidence.weight,
    {{ expected_cost('scores.outcome_if_treated') }} as expected_cost,
    {{ expected_value(
        "case verdicts.verdict when 'ranks' then scores.uplift when 'average_only' then verdicts.average_effect else 0 end",
        'scores.outcome_if_treated'
    ) }} as expected_value,
    scores.outcome_if_treated * abs(actions.margin) as propensity_value,
    -- What the contact was measured to earn. It is known only for the action that this row was a test of.
    case
        when actions.action_id = compared.action_id
            then {{ expected_value('evidence.effect', 'scores.outcome_if_treated') }}
    end as profit
from compared
inner join verdicts as tested on compared.action_id = tested.action_id
inner join {{ ref('evidence_rows') }} as evidence on compared.row_id = evidence.row_id
inner join {{ ref('held_out_scores') }} as scores on compared.row_id = scores.row_id and scores.candidate = 'served'
inner join {{ ref('staged_actions') }} as actions on scores.scored_action_id = actions.action_id
inner join verdicts on actions.action_id = verdicts.action_id
inner join conditions on compared.customer_id = conditions.customer_id and compared.assigned_on = conditions.as_of
where {{ meets() }}
