{# The layout of the stored state, which models/state.yml declares, and its upgrade. #}

{# nextbest.erasure.STATE_FORMAT is the same number. #}
{% macro state_format() %}
    {{ return(2) }}
{% endmacro %}


{# The state's tables, as {name: its node}. #}
{% macro state_tables() %}
    {% set tables = {} %}
    {% for table in graph.sources.values() if table.source_name == 'nextbest_state' %}
        {% do tables.update({table.name: table}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{# Creates the state or upgrades it, before a run or a command reads it. #}
{% macro open_state() %}
    {% if execute %}
        {% set tables = nextbest.state_tables() %}
        {% set stamp = tables.state_format %}
        {% do run_query('create schema if not exists ' ~ nextbest.relation_of(stamp).without_identifier()) %}
        {# Made with its row in one statement, so that no kill leaves the state without a version. #}
        {% do run_query(
            'create table if not exists ' ~ stamp.relation_name ~ ' as select ' ~ nextbest.state_format() ~ ' as format_version'
        ) %}
        {% set found = run_query('select cast(format_version as string) from ' ~ stamp.relation_name).columns[0].values() | join(', ') %}
        {% if found not in ['1', nextbest.state_format() | string] %}
            {{ exceptions.raise_compiler_error(
                stamp.relation_name ~ ' says that the stored state has format ' ~ (found or 'none')
                ~ ', and this release of nextbest reads up to format ' ~ nextbest.state_format()
                ~ '. Nothing was changed. Upgrade nextbest, or restore a backup that this release wrote.'
            ) }}
        {% endif %}
        {% set statements = [] %}
        {% for table in tables.values() %}
            {% set columns = [] %}
            {% for column in table.columns.values() %}
                {% do columns.append(column.name ~ ' ' ~ column.data_type) %}
            {% endfor %}
            {% do statements.append('create table if not exists ' ~ table.relation_name ~ ' (' ~ columns | join(', ') ~ ')') %}
        {% endfor %}
        {% do nextbest.run_together(statements + (nextbest.upgrade_from_format_1(tables) if found == '1' else [])) %}
    {% endif %}
{% endmacro %}


{# Which relations are nextbest's. A parent project may build its own in the same schema, and erasure leaves those. #}
{% macro own_relations() %}
    {% set names = [] %}
    {% for node in (graph.nodes.values() if execute else []) if node.package_name == 'nextbest' and node.relation_name %}
        {% do names.append([node.schema, node.alias]) %}
    {% endfor %}
    {{ return(names | sort) }}
{% endmacro %}
