{{ config(materialized='replaced_view') }}

with wide as (

    select
        action_id,
        subject as candidate,
        {% for metric in ['qini', 'qini_gap', 'error_gap'] %}
            max(estimate) filter (where metric = 'candidate_{{ metric }}') as {{ metric }},
            max(std_error) filter (where metric = 'candidate_{{ metric }}') as {{ metric }}_se,
        {% endfor %}
        max(n_treated + n_control) as n,
        max(estimate) filter (where metric = 'blend_weight') as blend_weight
    from {{ champion_estimates(['candidate_qini', 'candidate_qini_gap', 'candidate_error_gap', 'blend_weight']) }} as estimates
    group by all

)

select
    wide.action_id,
    case when wide.candidate = 'served' then models.learner else wide.candidate end as candidate,
    wide.candidate = 'served' as is_served,
    wide.n,
    {% for metric in ['qini', 'qini_gap', 'error_gap'] %}
        {{ with_interval(metric, 'wide.' ~ metric, 'wide.' ~ metric ~ '_se') }},
    {% endfor %}
    wide.blend_weight
from wide
inner join {{ ref('champion_models') }} as models on wide.action_id = models.action_id
where wide.n is not null and wide.candidate <> models.learner
