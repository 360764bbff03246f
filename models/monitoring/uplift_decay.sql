-- An action is paused when the evidence shows that its Qini, or its lift, is more than 20% below what its model
-- promised at launch. Later rows are mostly the model's own picks, which shrinks Qini by itself. So they are weighted
-- by their chance of selection and, because those weights are capped, the promise is worked out on the same rows.
with launches as (

    select
        estimates.model_version,
        registry.verdict,
        max(estimates.estimate / nullif(estimates.predicted, 0)) filter (where estimates.metric = 'qini') as qini_per_promise,
        max(estimates.std_error / nullif(estimates.estimate, 0)) filter (where estimates.metric = 'qini') as qini_relative_se,
        max(estimates.estimate) filter (where estimates.metric = 'average_effect') as average_effect,
        max(estimates.std_error) filter (where estimates.metric = 'average_effect') as average_effect_se
    from {{ source('nextbest_state', 'estimate_log') }} as estimates
    inner join {{ history('model_registry') }} as registry
        on estimates.model_version = registry.model_version
    where registry.verdict in ('ranks', 'average_only')
    group by all

),

watched as (

    select
        outcomes.*,
        launches.* except (model_version),
        {{ selection_weight('outcomes.selection_probability') }} as weight,
        {{ doubly_robust('outcome', 'outcome_if_control', 'outcome_if_treated') }} as effect
    from {{ ref('recent_outcomes') }} as outcomes
    inner join launches on outcomes.model_version = launches.model_version
    left join {{ ref('earlier_controls') }} as controls on outcomes.action_id = controls.subject and controls.scope = 'decay'
    where outcomes.probability < 1 and coalesce(outcomes.as_of >= controls.as_of, true)

),

measures as (

    select
        action_id,
        household_id,
        treated,
        outcome,
        days_since_close,
        'qini_decay' as monitor,
        weight,
        qini_term as observed,
        qini_per_promise * (mid_rank - 0.5) * direction * uplift as promised,
        qini_relative_se * qini_per_promise * (mid_rank - 0.5) * direction * uplift as launch_se
    from ({{ ranked('watched', 'model_version') }}) as ranked
    where verdict = 'ranks'

    union all

    -- Qini cannot see an effect that fades for everybody alike. Twice the average effect's standard error stands for
    -- the uncertainty, at launch, about the part of the customers who were then chosen.
    select
        action_id,
        household_id,
        treated,
        outcome,
        days_since_close,
        'lift_decay' as monitor,
        cast(1 as double) as weight,
        direction * effect as observed,
        direction * case when verdict = 'ranks' then uplift else average_effect end as promised,
        2 * average_effect_se as launch_se
    from watched

),

-- The short span is quick to see a collapse, and the long one has the rows to see a slide.
shortfalls as (

    select
        measures.*,
        spans.days,
        measures.observed - 0.8 * measures.promised as term
    from measures
    inner join ({{ literal_rows({'days': 'int'}, [[28], [84]]) }}) as spans on measures.days_since_close < spans.days

),

tested as (

    select
        *,
        n_withheld >= 50 and responses >= 20 and promised_total > 0 as can_tell,
        -- However uncertain the launch was, it is no excuse for keeping under half of the promise.
        least(
            estimate / nullif(sqrt(power(std_error, 2) + power(0.8 * launch_se_total / weight, 2)), 0),
            (estimate + 0.3 * promised_total / weight) / nullif(std_error, 0)
        ) as z
    from (
        {{ clustered_mean('shortfalls', ['action_id', 'monitor', 'days'], extras={
            'n': '1',
            'n_withheld': 'cast(not treated as int)',
            'responses': 'cast(outcome <> 0 as int)',
            'promised_total': 'weight * promised',
            'launch_se_total': 'weight * launch_se',
        }) }}
    ) as means
    qualify row_number() over (partition by action_id, monitor order by can_tell desc, z < -3 desc, days desc) = 1

)

select
    monitors.monitor,
    actions.action_id as subject,
    coalesce(tested.n, 0) as n,
    case when tested.can_tell then round(0.8 + tested.estimate * tested.weight / tested.promised_total, 8) end as value,
    0.8 as threshold,
    case
        when not coalesce(tested.can_tell, false) then 'insufficient_data'
        -- Three standard errors allow for two measures and two spans, looked at every week.
        when tested.z < -3 then 'decayed'
        else 'ok'
    end as status
from {{ ref('staged_actions') }} as actions
cross join ({{ literal_rows({'monitor': 'string'}, [["'qini_decay'"], ["'lift_decay'"]]) }}) as monitors
left join tested on actions.action_id = tested.action_id and monitors.monitor = tested.monitor
