{# Spark's side of dialect.sql. #}

{% macro spark__days_between(earlier, later) -%}
    cast(datediff({{ later }}, {{ earlier }}) as bigint)
{%- endmacro %}


{% macro spark__text_literal(value) -%}
    '{{ value | replace('\\', '\\\\') | replace("'", "\\'") }}'
{%- endmacro %}


{% macro spark__hex_number(digits) -%}
    cast(conv({{ digits }}, 16, 10) as bigint)
{%- endmacro %}


{% macro spark__transient_hash(columns) -%}
    xxhash64({{ columns }})
{%- endmacro %}


{% macro spark__raise_error(message) -%}
    raise_error({{ message }})
{%- endmacro %}


{% macro spark__join_text(value, separator) -%}
    case when count({{ value }}) > 0 then array_join(sort_array(collect_list(cast({{ value }} as string))), {{ separator }}) end
{%- endmacro %}


{% macro spark__one_way_digest(text) -%}
    sha2({{ text }}, 256)
{%- endmacro %}


{% macro spark__scratch_kind() -%}
    temporary view
{%- endmacro %}


{% macro spark__run_together(statements) -%}
    {% for sql in statements %}{% do run_query(sql) %}{% endfor %}
{%- endmacro %}

{# Spark cannot overwrite a table from itself. A copy that a kill has left is whole, and is used. #}
{% macro spark__replace_rows(table, values) -%}
    {% set copy = table | replace('`', '') ~ '__replaced' %}
    {{ return([
        'create table if not exists ' ~ copy ~ ' as select ' ~ values ~ ' from ' ~ table,
        'insert overwrite ' ~ table ~ ' select * from ' ~ copy,
        'drop table ' ~ copy,
    ]) }}
{%- endmacro %}

{% macro spark__empty_list_files(run, list) -%}
    {{ return(false) }}
{%- endmacro %}

{% macro spark__limit_threads() %}{% endmacro %}
