{#
    History is append-only rows in tables that dbt never rebuilds. They are declared in models/state.yml, created here
    on run start, and read as sources: earlier runs feed this one, which through ref() would be a cycle.
#}
{% macro create_state() %}
    {% if execute %}
        {% set tables = graph.sources.values() | selectattr('source_name', 'eq', 'nextbest_state') | list %}
        {% do run_query('create schema if not exists ' ~ api.Relation.create(tables[0].database, tables[0].schema).without_identifier()) %}
        {% set stamp = tables | selectattr('name', 'eq', 'state_format') | first %}
        {# Made with its row in one statement, so that no kill leaves the state without a version. #}
        {% do run_query(
            'create table if not exists ' ~ stamp.relation_name ~ ' as select ' ~ nextbest.state_format() ~ ' as format_version'
        ) %}
        {% do nextbest.refuse_other_formats(stamp.relation_name) %}
        {% for table in tables %}
            {% set columns = [] %}
            {% for column in table.columns.values() %}
                {% do columns.append(column.name ~ ' ' ~ column.data_type) %}
            {% endfor %}
            {% do run_query('create table if not exists ' ~ table.relation_name ~ ' (' ~ columns | join(', ') ~ ')') %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{# nextbest.erasure.STATE_FORMAT is the same number. #}
{% macro state_format() %}
    {{ return(1) }}
{% endmacro %}


{% macro refuse_other_formats(stamp) %}
    {% set found = run_query('select cast(format_version as string) from ' ~ stamp).columns[0].values() | join(', ') %}
    {% if found != nextbest.state_format() | string %}
        {{ exceptions.raise_compiler_error(
            stamp ~ ' says that the stored state has format ' ~ (found or 'none') ~ ', and this release of nextbest reads format '
            ~ nextbest.state_format() ~ '. Nothing was changed. Upgrade nextbest, or restore a backup that this release wrote.'
        ) }}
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


{# A pre-hook that appends the rows whose key the history lacks, in one statement, so a re-run adds nothing. #}
{% macro remember(table_name, rows, key) %}
    {% set history = source('nextbest_state', table_name) %}
    {% if execute %}
        {% set columns = graph.sources['source.nextbest.nextbest_state.' ~ table_name].columns | join(', ') %}
        insert into {{ history }} ({{ columns }})
        {# The hint makes Spark write one file, which arrives whole or not at all. #}
        select /*+ repartition(1) */ {{ columns }}
        from {{ rows }} as fresh
        anti join {{ history }} as known
            on {% for column in key %}known.{{ column }} = fresh.{{ column }}{{ ' and ' if not loop.last }}{% endfor %}
    {% endif %}
{% endmacro %}
