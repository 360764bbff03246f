{# dbt run-operation pause --args '{action: mot_reminder, by: NAME, reason: WHY}', or with a channel. #}
{% macro pause(action=none, channel=none, by=none, reason=none) %}
    {% do nextbest.log_control([nextbest.controlled(action, channel)], 'pause', by, reason) %}
{% endmacro %}


{# Ends a pause or a stop, or with `policy: true` a revert. The monitors then start afresh. #}
{% macro resume(action=none, channel=none, policy=false, by=none, reason=none) %}
    {% set targets = [['policy', 'all'] if policy else nextbest.controlled(action, channel)] %}
    {% if action and nextbest.rows_of(ref('action_policies'), 'has_decayed and action_id = ' ~ nextbest.text_literal(action)) %}
        {% do targets.append(['decay', action]) %}
    {% endif %}
    {% do nextbest.log_control(targets, 'resume', by, reason) %}
{% endmacro %}


{# Serves one registered version of an action's model, whatever is promoted later, until `unpin`. #}
{% macro pin(version=none, by=none, reason=none) %}
    {% set models = run_query(
        'select action_id from (' ~ nextbest.usable_models(ref('model_registry')) ~ ') as usable where model_version = '
        ~ nextbest.text_literal(version)
    ).rows %}
    {% if not models %}
        {{ exceptions.raise_compiler_error(
            'No model with version ' ~ version ~ " fits today's input, actions and features. See the table model_registry."
        ) }}
    {% endif %}
    {% do nextbest.log_control([['pin', models[0].action_id]], 'pin', by, reason, version) %}
{% endmacro %}


{% macro unpin(action=none, by=none, reason=none) %}
    {% do nextbest.log_control([['pin', nextbest.controlled(action, none)[1]]], 'resume', by, reason) %}
{% endmacro %}


{# States that a day's list was never sent, so that it is neither learnt from, nor costed, nor counted as contact. #}
{% macro void(day=none, by=none, reason=none) %}
    {% if not nextbest.rows_of(ref('decisions'), 'cast(as_of as string) = ' ~ nextbest.text_literal(day) ~ ' limit 1') %}
        {{ exceptions.raise_compiler_error('No decisions are logged for ' ~ day ~ '. Give `day` as YYYY-MM-DD.') }}
    {% endif %}
    {% do nextbest.log_control([['day', day]], 'void', by, reason) %}
{% endmacro %}


{% macro controlled(action, channel) %}
    {% set scope, column, subject = ('action', 'action_id', action) if action else ('channel', 'channel', channel) %}
    {% set known = nextbest.rows_of(ref('staged_actions'), order_by=column) | map(attribute=column) | unique | list %}
    {% if subject | string not in known or (action and channel) %}
        {{ exceptions.raise_compiler_error('Name one action or one channel. The ' ~ scope ~ 's are: ' ~ known | join(', ') ~ '.') }}
    {% endif %}
    {{ return([scope, subject]) }}
{% endmacro %}


{% macro log_control(targets, event, by, reason, version=none) %}
    {% if not (by and reason) %}
        {{ exceptions.raise_compiler_error('Say who you are and why, with `by` and `reason`.') }}
    {% endif %}
    {% set history = source('nextbest_state', 'control_log') %}
    {# Without the build's own input settings, this would go to another input's history and stop nothing. #}
    {% set built = nextbest.rows_of(ref('run_settings')) %}
    {% if not built or built[0].state_schema != history.schema %}
        {{ exceptions.raise_compiler_error('Give this command the same --vars as the last dbt build.') }}
    {% endif %}
    {% do nextbest.refuse_other_formats(source('nextbest_state', 'state_format')) %}
    {% for scope, subject in targets %}
        {% call statement('log_control') %}
            insert into {{ history }} (event_number, as_of, scope, subject, event, version, decided_by, reason)
            select
                (select coalesce(max(event_number), 0) + 1 from {{ history }}),
                coalesce((select max(as_of) + 1 from {{ source('nextbest_state', 'decision_log') }}), current_date),
                {% for text in [scope, subject, event, version, by, reason] %}
                    {{ 'null' if text is none else nextbest.text_literal(text) }}{{ ',' if not loop.last }}
                {% endfor %}
        {% endcall %}
    {% endfor %}
    {% do adapter.commit() %}
    {% do log('nextbest: logged. It takes effect at the next dbt build.', info=true) %}
{% endmacro %}
