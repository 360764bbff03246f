{#
    The statements that turn format 1 into format 2. DuckDB runs them as one transaction. Spark has none, so each can be
    repeated, and the stamp comes last.
#}
{% macro upgrade_from_format_1(tables) %}
    {% set statements = [] %}
    {% for table in tables.values() if nextbest.exists(table) %}
        {% set present = nextbest.column_kinds('select * from ' ~ table.relation_name) %}
        {% for column in table.columns.values() if column.name not in present %}
            {% do statements.append('alter table ' ~ table.relation_name ~ ' add column ' ~ column.name ~ ' ' ~ column.data_type) %}
        {% endfor %}
        {% set values, changes = [], [] %}
        {% for name in table.columns %}
            {% set is_id = name in ['customer_id', 'household_id'] %}
            {% do values.append((nextbest.in_one_case(name) if is_id else name) ~ ' as ' ~ name) %}
            {% do changes.append(name ~ ' <> ' ~ nextbest.in_one_case(name)) if is_id %}
        {% endfor %}
        {% if changes and run_query('select 1 from ' ~ table.relation_name ~ ' where ' ~ changes | join(' or ') ~ ' limit 1').rows %}
            {% do statements.extend(nextbest.replace_rows(table.relation_name, values | join(', '))) %}
        {% endif %}
    {% endfor %}
    {% for name, rows in nextbest.left_by_format_1(tables.run_log.schema).items() %}
        {% set target = tables[name].relation_name %}
        {% do statements.append(
            'insert into ' ~ target ~ ' select * from (' ~ rows ~ ') as seeded where not exists (select 1 from ' ~ target ~ ')'
        ) %}
    {% endfor %}
    {% set settings = nextbest.relation_of(graph.nodes['model.nextbest.run_settings']) %}
    {% do statements.append('drop table if exists ' ~ settings.replace_path(identifier='published_compliance')) %}
    {{ return(statements + nextbest.replace_rows(tables.state_format.relation_name, '2 as format_version')) }}
{% endmacro %}


{# What format 2 remembers and format 1 had only in the tables of its last run, as {state table: its first rows}. #}
{% macro left_by_format_1(state_schema) %}
    {% set last = {} %}
    {% for name in ['given_vars', 'run_settings', 'suppressions_on_file', 'opt_outs', 'current_customers'] %}
        {% set node = graph.nodes['model.nextbest.' ~ name] %}
        {% do last.update({name: node.relation_name}) if nextbest.exists(node) %}
    {% endfor %}
    {% set runs = run_query('select * from ' ~ last.run_settings).rows if last | length == 5 else [] %}
    {% if not runs or runs[0].state_schema != state_schema %}
        {{ return({}) }}
    {% endif %}
    {% set database = fromjson(run_query('select invocation from ' ~ last.given_vars).rows[0][0]).database_path %}

    {% set run %}
        select
            0, '{{ invocation_id }}', as_of, false, {{ nextbest.text_literal(database) }},
            {{ nextbest.text_literal(fromjson(runs[0].as_json).output_dir) }}, true
        from {{ last.run_settings }}
    {% endset %}

    {% set bars %}
        select
            concat('format 1 ', row_number() over (order by customer_id)), {{ nextbest.in_one_case('customer_id') }},
            kind, channel, reason, starts_at, ends_on, known_on, cast('1900-01-01' as timestamp)
        from (
            select
                customer_id, 'suppression' as kind, channel, reason, starts_at,
                {{ nextbest.last_day_of_suppression('ends_on') }} as ends_on, known_on
            from {{ last.suppressions_on_file }}
            where customer_id is not null
            union distinct
            select customer_id, case when table_name = 'consent' then 'withdrawal' else event end, purpose, null, effective_at, null, known_on
            from {{ last.opt_outs }}
        ) as bars
    {% endset %}

    {% set spellings %}
        select {{ nextbest.in_one_case('household_id') }} as household_id, min(household_id) as drawn_as
        from {{ last.current_customers }}
        group by 1
        having not bool_or(household_id = {{ nextbest.in_one_case('household_id') }})
    {% endset %}

    {{ return({'run_log': run, 'bar_log': bars, 'household_spellings': spellings}) }}
{% endmacro %}


{# An id as it is now read: an e-mail address in lower case, and any other as written. #}
{% macro in_one_case(id) -%}
    case when contains({{ id }}, '@') then lower({{ id }}) else {{ id }} end
{%- endmacro %}
