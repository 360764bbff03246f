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


{% macro limit_threads() -%}
    {{ adapter.dispatch('limit_threads', 'nextbest')() }}
{%- endmacro %}

{# DuckDB starts a thread for each core however little memory it has, and then runs out where it could have spilled. #}
{% macro default__limit_threads() -%}
    {% set given = env_var('NEXTBEST_THREADS', '') %}
    {% if given and not (given.isdigit() and given | int) %}
        {{ exceptions.raise_compiler_error('NEXTBEST_THREADS is ' ~ given ~ '. Set it to a whole number above 0, or unset it.') }}
    {% endif %}
    {# A project with a profile of its own has chosen for itself. #}
    {% if execute and (given or target.profile_name.startswith('nextbest')) %}
        {% do run_query('set threads = ' ~ (given or "least(current_setting('threads'), greatest(1, "
            ~ "try(parse_formatted_bytes(current_setting('memory_limit'))) // 450_000_000))")) %}
    {% endif %}
{%- endmacro %}
