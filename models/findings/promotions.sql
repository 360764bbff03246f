{{ config(materialized='replaced_view') }}

select
    registry.action_id,
    registry.trained_on,
    registry.model_version,
    registry.incumbent_version,
    registry.fit_reason,
    registry.verdict,
    registry.promoted,
    registry.promotion_reason,
{% for measure in ['log_loss', 'qini', 'top_decile_lift', 'holdout_revenue'] %}
        {{ with_interval(
            measure ~ '_gain',
            "max(gate.estimate) filter (where gate.subject = '" ~ measure ~ "')",
            "max(gate.std_error) filter (where gate.subject = '" ~ measure ~ "')"
        ) }}{{ ',' if not loop.last }}
{% endfor %}
from {{ ref('model_registry') }} as registry
left join {{ ref('estimate_log') }} as gate on registry.model_version = gate.model_version and gate.metric = 'gate'
group by all
