{#
    History is append-only rows in tables that dbt never rebuilds. They are read as sources: earlier runs feed this one,
    which through ref() would be a cycle.
#}

{#
    A log's rows that count. Those of a run that never published do not, nor do the decisions of a day that was voided.
    What was measured for a date is also dropped once a list has been made for an earlier one: that date was a mistake.
#}
{% macro history(name) -%}
    {%- set runs = source('nextbest_state', 'run_log') -%}
    {%- set measured_on = {
        'model_registry': 'trained_on', 'monitor_log': 'as_of', 'month_log': 'measured_on', 'audit_log': 'audited_on',
    }.get(name) -%}
    (
        select logged.* {{ 'except (run_number)' if name != 'run_log' }}
        from {{ source('nextbest_state', name) }} as logged
        anti join (select run_number from {{ runs }} group by run_number having not bool_or(is_published)) as unpublished
            on logged.run_number = unpublished.run_number
        {%- if name in ['run_log', 'decision_log', 'list_log', 'policy_log'] %}
            anti join (select * from {{ source('nextbest_state', 'control_log') }} where scope = 'day') as voids
                on logged.as_of = try_cast(voids.subject as date) and coalesce(logged.run_number, 0) <= coalesce(voids.run_number, 0)
        {%- elif measured_on %}
            anti join (select * from {{ runs }} where is_published and makes_list) as later
                on logged.{{ measured_on }} > later.as_of and coalesce(logged.run_number, 0) < later.run_number
        {%- endif %}
    )
{%- endmacro %}


{# Each log's columns that say whether it has a row already. #}
{% macro log_key(name) %}
    {{ return({
        'run_log': ['run_number'],
        'bar_log': ['bar_id'],
        'bar_end_log': ['bar_id'],
        'household_log': ['customer_id', 'household_id'],
        'inherited_suppressions': ['household_id', 'channel', 'starts_at', 'ends_on'],
        'estimate_log': ['model_version'],
        'drift_baselines': ['model_version'],
        'model_registry': ['model_version'],
        'control_log': ['as_of', 'scope', 'subject', 'event'],
        'policy_log': ['as_of'],
        'decision_log': ['as_of'],
        'list_log': ['as_of', 'revision'],
        'monitor_log': ['as_of', 'monitor', 'subject'],
        'month_log': ['action_id', 'month', 'witness'],
        'audit_log': ['quarter'],
    }[name]) }}
{% endmacro %}


{# A log, as {'rows': those that count, 'new': those of `rows` that it lacks, 'columns', 'is_by_run'}. #}
{% macro compared_with_log(name, rows) %}
    {% set table = source('nextbest_state', name) %}
    {% set declared = log_columns(name) %}
    {% set is_by_run = 'run_number' in declared and name != 'run_log' %}
    {% set columns = declared | reject('eq', 'run_number' if is_by_run) | join(', ') %}
    {% set counted = history(name) if is_by_run or not execute else table %}
    {% set new %}
        select {{ columns }} from {{ rows }} as fresh
        anti join {{ counted }} as known
            on {% for column in log_key(name) %}known.{{ column }} is not distinct from fresh.{{ column }}{{ ' and ' if not loop.last }}{% endfor %}
    {% endset %}
    {{ return({'rows': counted, 'new': new, 'columns': columns, 'is_by_run': is_by_run}) }}
{% endmacro %}


{# A log as it will be if this run publishes. #}
{% macro with_new_rows(name, rows) -%}
    {%- set log = compared_with_log(name, rows) -%}
    select {{ log.columns }} from {{ log.rows }} as logged
    union all
    {{ log.new }}
{%- endmacro %}


{# A pre-hook that appends to each {log: rows} those that it lacks. Only a run that publishes writes history. #}
{% macro record(logs) %}
    {% set this_run = ref('this_run') %}
    {% for name, rows in logs.items() %}
        {% set log = compared_with_log(name, rows) %}
        {% if is_publishing() %}
            {% call statement('record') %}
                insert into {{ source('nextbest_state', name) }} ({{ log.columns }}{{ ', run_number' if log.is_by_run }})
                {# The hint makes Spark write one file, which arrives whole or not at all. #}
                select /*+ repartition(1) */ *{{ ', (select run_number from ' ~ this_run ~ ')' if log.is_by_run }}
                from ({{ log.new }}) as new_rows
            {% endcall %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# A post-hook: the run that the model names in `published_run` has had its list put out, so its rows count from now on. #}
{% macro record_publication() %}
    {% set runs = source('nextbest_state', 'run_log') %}
    {% if is_publishing() %}
        insert into {{ runs }}
        select * except (is_published), true from {{ runs }}
        where
            run_number in (select published_run from {{ this }})
            and run_number not in (select run_number from {{ runs }} where is_published)
    {% endif %}
{% endmacro %}


{#
    A blocked run writes no history, and the bars and households that it saw must still protect people. So their rows wait
    in a model, which this is the body of, until a run publishes. It keeps those of the database's other histories too.
#}
{% macro waiting_rows(log, rows) %}
    {% set columns = log_columns(log) | join(', ') %}
    {% set state = text_literal(source('nextbest_state', log).schema) %}
    select {{ columns }}, {{ state }} as state_schema from {{ rows }}
    where is_unrecorded
    {% if execute and load_relation(this) is not none %}
        union all
        select * from {{ this }}
        where state_schema <> {{ state }}
    {% endif %}
{% endmacro %}


{# This history's rows in such a model, as the last run left it. Through ref() that would be a cycle. #}
{% macro still_waiting(log, model_name) %}
    {% set table = source('nextbest_state', log) %}
    {% set model = execute and graph.nodes['model.nextbest.' ~ model_name] %}
    select {{ nextbest.log_columns(log) | join(', ') }}
    {% if model and nextbest.exists(model) %}
        from {{ model.relation_name }} where state_schema = {{ nextbest.text_literal(table.schema) }}
    {% else %}
        from {{ table }} where false
    {% endif %}
{% endmacro %}


{% macro log_columns(name) %}
    {{ return(nextbest.state_tables()[name].columns | list if execute else []) }}
{% endmacro %}


{# The last word on each action, channel, pin and the policy as a whole. #}
{% macro latest_controls(log) %}
    select * from {{ log }} as logged
    qualify row_number() over (partition by scope, subject order by event_number desc) = 1
{% endmacro %}
