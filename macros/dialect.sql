{# Everything that differs between SQL engines. #}

{% macro days_between(earlier, later) -%}
    {{ adapter.dispatch('days_between', 'nextbest')(earlier, later) }}
{%- endmacro %}

{% macro default__days_between(earlier, later) -%}
    (({{ later }}) - ({{ earlier }}))
{%- endmacro %}


{# dbt.string_literal does not escape quotes. #}
{% macro text_literal(value) -%}
    {{ adapter.dispatch('text_literal', 'nextbest')(value | string) }}
{%- endmacro %}

{% macro default__text_literal(value) -%}
    '{{ value | replace("'", "''") }}'
{%- endmacro %}


{# Ten hex digits of an md5, from the given position, as a whole number below 2^40. #}
{% macro hex_number(digest, position=1) -%}
    {{ adapter.dispatch('hex_number', 'nextbest')('substr(' ~ digest ~ ', ' ~ position ~ ', 10)') }}
{%- endmacro %}

{% macro default__hex_number(digits) -%}
    cast('0x' || {{ digits }} as bigint)
{%- endmacro %}


{# A fast hash that may change between engine versions: for use within one run, never for a draw. #}
{% macro transient_hash(columns) -%}
    {{ adapter.dispatch('transient_hash', 'nextbest')(columns | join(', ')) }}
{%- endmacro %}

{% macro default__transient_hash(columns) -%}
    hash({{ columns }})
{%- endmacro %}


{# SHA-256, in hex. #}
{% macro one_way_digest(text) -%}
    {{ adapter.dispatch('one_way_digest', 'nextbest')(text) }}
{%- endmacro %}

{% macro default__one_way_digest(text) -%}
    sha256({{ text }})
{%- endmacro %}


{% macro raise_error(message) -%}
    {{ adapter.dispatch('raise_error', 'nextbest')(message) }}
{%- endmacro %}

{% macro default__raise_error(message) -%}
    error({{ message }})
{%- endmacro %}


{# An aggregate: the values in sorted order, with a separator between them. #}
{% macro join_text(value, separator) -%}
    {{ adapter.dispatch('join_text', 'nextbest')(value, separator) }}
{%- endmacro %}

{% macro default__join_text(value, separator) -%}
    string_agg({{ value }}, {{ separator }} order by {{ value }})
{%- endmacro %}


{# What a query's result is kept as, for the rest of one model's build. #}
{% macro scratch_kind() -%}
    {{ adapter.dispatch('scratch_kind', 'nextbest')() }}
{%- endmacro %}

{% macro default__scratch_kind() -%}
    temporary table
{%- endmacro %}


{# Runs statements so that all take effect or none, where the engine can. #}
{% macro run_together(statements) -%}
    {% do adapter.dispatch('run_together', 'nextbest')(statements) %}
{%- endmacro %}

{% macro default__run_together(statements) -%}
    {% call statement('together') %}{{ statements | join(';\n') }}{% endcall %}
    {% do adapter.commit() %}
{%- endmacro %}


{# The statements that replace each row of a table with these values of it. #}
{% macro replace_rows(table, values) -%}
    {{ return(adapter.dispatch('replace_rows', 'nextbest')(table, values)) }}
{%- endmacro %}

{% macro default__replace_rows(table, values) -%}
    {{ return(['create or replace table ' ~ table ~ ' as select ' ~ values ~ ' from ' ~ table]) }}
{%- endmacro %}


{# Leaves only the header of a run's published list, and returns whether it could. #}
{% macro empty_list_files(run, list) -%}
    {{ return(adapter.dispatch('empty_list_files', 'nextbest')(run, list)) }}
{%- endmacro %}

{% macro default__empty_list_files(run, list) -%}
    {% set files = ['contact_list.csv', 'tables/contact_list.parquet', 'lists/' ~ run.as_of ~ '.csv'] %}
    {# A copy of the database has the same rows, and must not touch the files. #}
    {% set is_ours = run_query(
        'select 1 from duckdb_databases(), read_text(' ~ nextbest.text_literal(run.output_folder ~ '/.owner.json') ~ ')'
        ~ ' where database_name = current_database() and path = ' ~ nextbest.text_literal(run.database_path)
        ~ ' and contains(content, ' ~ nextbest.text_literal(run.run_id) ~ ')'
    ).rows %}
    {% for file in files if is_ours %}
        {% do run_query('copy (select * from ' ~ list ~ ' where false) to ' ~ nextbest.text_literal(run.output_folder ~ '/' ~ file)) %}
    {% endfor %}
    {{ return(is_ours | length > 0) }}
{%- endmacro %}


{% macro limit_threads() -%}
    {{ adapter.dispatch('limit_threads', 'nextbest')() }}
{%- endmacro %}

{# DuckDB starts a thread for each core however little memory it has, and then runs out where it could have spilled. #}
{% macro default__limit_threads() -%}
    {% set given = env_var('NEXTBEST_THREADS', '') %}
    {# The settings' check refuses any other value, once the old list has been withdrawn. #}
    {% set given = given if given.isdigit() and given | int %}
    {# A project with a profile of its own has chosen for itself. #}
    {% if execute and (given or target.profile_name.startswith('nextbest')) %}
        {% do run_query('set threads = ' ~ (given or "least(current_setting('threads'), greatest(1, "
            ~ "try(parse_formatted_bytes(current_setting('memory_limit'))) // 450_000_000))")) %}
    {% endif %}
{%- endmacro %}
