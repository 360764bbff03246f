select
    actions.action_id,
    actions.verdict,
    models.evaluated_on,
    coalesce(evidence.n_treated, 0) as n_treated,
    coalesce(evidence.n_control, 0) as n_control,
    evidence.treated_mean,
    evidence.control_mean,
    evidence.ece,
    evidence.is_calibrated,
    {% for metric in ['average_effect', 'qini', 'top_decile_lift', 'auuc', 'placebo_effect'] %}
        {{ with_interval(metric, 'evidence.' ~ metric, 'evidence.' ~ metric ~ '_se') }},
    {% endfor %}
    case when evidence.is_observational then 'observational' when not evidence.is_observational then 'randomised' end
        as design,
    evidence.overlap,
    evidence.n_trimmed,
    evidence.placebo,
    evidence.critical_gamma,
    case when actions.is_paused then 'paused' else actions.sent_by end as sent_by,
    models.learner,
    models.trained_on,
    models.model_version,
    concat_ws(
        ' ',
        case
            when actions.is_paused then 'It is paused, or its channel is stopped, so nothing is sent.'
            when actions.has_decayed then 'Its effect has decayed, so it gets only a randomised test until re-estimated.'
            when models.model_version is null then 'No campaign with both arms has closed yet, so it gets a randomised test.'
            when actions.verdict = 'untested' then 'There is too little data to measure it, so it gets a randomised test.'
            when evidence.overlap = 'failed'
                then 'Those contacted differ too much from the rest to be compared, so it gets only a randomised test.'
            when evidence.placebo = 'failed'
                then 'It seems to work before it was sent, which is bias, so it gets only a randomised test.'
            when actions.verdict = 'no_effect_shown' then 'No effect has been shown, so it gets only a randomised test.'
            when actions.verdict = 'average_only'
                then 'It has an effect, but no ranking has beaten random, so everybody is given the average effect.'
            when actions.has_drifted then 'Its ranking beat random, but customers have since drifted, so it is not used.'
            else 'On held-out customers its ranking beats random.'
        end,
        case
            when evidence.is_observational
                then 'The evidence is observational: it holds only if the features explain who was contacted.'
        end
    ) as summary
from {{ ref('action_policies') }} as actions
left join {{ ref('champion_models') }} as models on actions.action_id = models.action_id
left join {{ ref('model_evidence') }} as evidence on models.model_version = evidence.model_version
