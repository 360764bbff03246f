{# Rows of a model that is already built, for macros that shape SQL around the data. Empty while dbt is parsing. #}
{% macro rows_of(relation, where='true', order_by=none) %}
    {% if not execute or load_relation(relation) is none %}
        {{ return([]) }}
    {% endif %}
    {{ return(run_query(
        'select * from ' ~ relation ~ ' where ' ~ where ~ (' order by ' ~ order_by if order_by else '')
    ).rows | list) }}
{% endmacro %}


{% macro exists(node) %}
    {{ return(load_relation(nextbest.relation_of(node)) is not none) }}
{% endmacro %}


{# A query's columns as {name: 'number' | 'boolean' | 'time' | 'text'}. #}
{% macro column_kinds(sql) %}
    {% set kinds = {} %}
    {% for column in adapter.get_column_schema_from_query('select * from (' ~ sql ~ ') as described limit 0') %}
        {% set type = column.dtype | lower %}
        {% do kinds.update({column.name:
            'boolean' if type.startswith('bool')
            else 'time' if type.startswith(('date', 'timestamp'))
            else 'number' if modules.re.fullmatch('u?(tiny|small|big|huge)?int(eger)?|double|float|decimal.*', type)
            else 'text'
        }) %}
    {% endfor %}
    {{ return(kinds) }}
{% endmacro %}


{#
    A pre-hook that stops its model with every `message` in the relation. A dbt test blocks only under `dbt build`;
    this holds under `dbt run` and `--select` too. It aggregates, because a row-wise error can be optimised away.
#}
{% macro stop_on(relation, where='true') %}
    select case when count(*) > 0 then {{ raise_error(join_text('message', 'chr(10)')) }} end
    from {{ relation }}
    where message is not null and {{ where }}
{% endmacro %}


{# Rows of literal SQL values as a query with the given {column: type}, which still holds when there are no rows. #}
{% macro literal_rows(columns, rows) %}
    select {% for name, type in columns.items() %}cast({{ name }} as {{ type }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    from (
        values {% for row in rows or [['null'] * columns | length] %}({{ row | join(', ') }}){{ ', ' if not loop.last }}{% endfor %}
    ) as literals ({{ columns | join(', ') }})
    where {{ 'true' if rows else 'false' }}
{% endmacro %}


{# The whole numbers from `first` to `last`, as a query with the column n. #}
{% macro counting(first, last) %}
    {{ literal_rows({'n': 'int'}, range(first, last + 1) | batch(1) | list) }}
{% endmacro %}


{# The body of a test over a relation with a `message`. dbt prints only a count of failures, so this prints the reasons. #}
{% macro explained_failures(relation, where='true') %}
    {% set failing = 'message is not null and ' ~ where %}
    {% for row in rows_of(relation, failing, 'message') if flags.WHICH in ['build', 'test'] %}
        {% do log('nextbest: ' ~ row.message, info=true) %}
    {% endfor %}
    select * from {{ relation }} where {{ failing }}
{% endmacro %}
