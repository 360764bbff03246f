{# Each row of a feature table, with a pair of columns for each action's own conditions. An unknown value does not meet a condition. #}
{% macro action_conditions(features) %}
    {% set actions = rows_of(ref('staged_actions'), order_by='action_id') %}
    {% set names = rows_of(ref('feature_catalog')) | map(attribute='feature') | list %}
    {% set policy = rows_of(ref('policy_settings')) %}
    {% set eligibility = fromjson(policy[0].eligibility) if policy else {} %}
    {% set reverted = fromjson(policy[0].reverted_eligibility) if policy else {} %}
    {% set action_ids = actions | map(attribute='action_id') | list %}
    {% for action_id in eligibility if action_id not in action_ids %}
        {{ exceptions.raise_compiler_error(
            'The setting eligibility.' ~ action_id ~ ' names no action. The actions are: ' ~ action_ids | join(', ') ~ '.'
        ) }}
    {% endfor %}
    select
        customer_id,
        as_of
        {% for action in actions %}
            {% if action.requires and action.requires not in names %}
                {{ exceptions.raise_compiler_error(
                    'The action ' ~ action.action_id ~ ' requires ' ~ action.requires ~ ', which is not a feature in feature_catalog.'
                ) }}
            {% endif %}
            , coalesce(
                {{ 'cast(' ~ adapter.quote(action.requires) ~ ' as boolean)' if action.requires else 'true' }}
                {% for conditions in [eligibility, reverted] if action.action_id in conditions %}
                    and (
                        {{ conditions[action.action_id] }}
                    )
                {% endfor %}
                , false
            ) as is_eligible__{{ loop.index }}
            , {{ 'true' if action.mot_window_days is none else 'coalesce(days_to_mot <= ' ~ action.mot_window_days ~ ', false)' }}
                as in_mot_window__{{ loop.index }}
        {% endfor %}
    from {{ features }} as customer_features
{% endmacro %}


{# With `conditions` (above) and `actions` in scope: whether the row meets these of its action's conditions. #}
{% macro meets(names=['is_eligible', 'in_mot_window']) -%}
    (case
        when actions.action_id is null then false
        {% for action in rows_of(ref('staged_actions'), order_by='action_id') %}
            {% set number = loop.index %}
            when actions.action_id = {{ text_literal(action.action_id) }}
                then {% for name in names %}conditions.{{ name }}__{{ number }}{{ ' and ' if not loop.last }}{% endfor %}
        {% endfor %}
        else false
    end)
{%- endmacro %}
