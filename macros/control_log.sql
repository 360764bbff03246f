{# The last word on each action, channel, pin and the policy as a whole. #}
{% macro latest_controls(log) %}
    select * from {{ log }}
    qualify row_number() over (partition by scope, subject order by event_number desc) = 1
{% endmacro %}


{% macro voided_days() -%}
    select try_cast(subject as date) as as_of from {{ source('nextbest_state', 'control_log') }} where scope = 'day'
{%- endmacro %}


{# The decision log, less the days that were voided. #}
{% macro standing_decisions() -%}
    (select * from {{ source('nextbest_state', 'decision_log') }} where as_of not in ({{ voided_days() }}))
{%- endmacro %}
