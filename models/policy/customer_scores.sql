{{ config(materialized='replaced_view') }}

with scores as (

    select customer_id, action_id, outcome_if_control, outcome_if_treated, uplift, uplift_sd from {{ ref('model_scores') }}
    union all
    select audience.customer_id, actions.action_id, null, null, null, null
    from {{ ref('audience') }} as audience
    inner join {{ ref('action_policies') }} as actions on actions.model_version is null

),

gated as (

    select
        scores.customer_id,
        actions.action_id,
        scores.uplift_sd,
        scores.outcome_if_control as modelled_baseline,
        case when actions.verdict <> 'untested' then scores.uplift end as uplift,
        -- Probabilities that failed the calibration gate give way to the arms' means.
        case
            when actions.is_calibrated then scores.outcome_if_control
            else actions.control_mean
        end as outcome_if_control,
        case
            when actions.is_calibrated then scores.outcome_if_treated
            when actions.control_mean is not null then actions.treated_mean
        end as outcome_if_treated
    from scores
    inner join {{ ref('action_policies') }} as actions on scores.action_id = actions.action_id

),

sizes as (

    select
        action_id,
        round(avg(abs(uplift)), 8) as typical_uplift
    from {{ ref('model_scores') }}
    group by all

)

select
    gated.customer_id,
    gated.action_id,
    settings.as_of,
    gated.outcome_if_control,
    gated.outcome_if_treated,
    gated.uplift,
    case when gated.uplift is not null then gated.uplift_sd end as uplift_sd,
    {{ expected_value('gated.uplift', 'gated.outcome_if_treated') }} as expected_value,
    {% set gain = 'sign(actions.margin) * gated.uplift' %}
    case
        when actions.verdict not in ('ranks', 'average_only') then 'uncertain'
        when {{ gain }} < -1.645 * gated.uplift_sd then 'do_not_disturb'
        when {{ gain }} + 1.645 * gated.uplift_sd < sizes.typical_uplift / 2
            then case
                when sign(actions.margin) * (gated.modelled_baseline - actions.control_mean) >= 0 then 'sure_thing'
                else 'lost_cause'
            end
        when {{ gain }} > 1.645 * gated.uplift_sd then 'persuadable'
        else 'uncertain'
    end as segment,
    actions.model_version
from gated
inner join {{ ref('action_policies') }} as actions on gated.action_id = actions.action_id
left join sizes on gated.action_id = sizes.action_id
cross join {{ ref('run_settings') }} as settings
