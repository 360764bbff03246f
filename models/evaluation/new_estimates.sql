with gathered as (

    {% for name in ['effect_estimates', 'ranking_estimates', 'leaderboard_estimates', 'feature_lift_estimates', 'gate_estimates'] %}
        select * from {{ ref(name) }}
        union all
    {% endfor %}
    {% for name in ['model_descriptions', 'balance_estimates'] %}
        select action_id, metric, subject, null, null, null, null, null, estimate, null from {{ ref(name) }}
        union all
    {% endfor %}
    select action_id, 'smaller_arm', null, null, null, null, null, null, smaller_arm, null from {{ ref('fit_plan') }}

)

select
    challengers.model_version,
    gathered.*
from gathered
inner join {{ ref('challenger_models') }} as challengers on gathered.action_id = challengers.action_id
