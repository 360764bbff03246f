{{ config(materialized='replaced_table') }}

-- Found once, so that the windows which settle repeats run over these few rows and not over whole tables.
{% for table_name, key in row_keys().items() %}
    select
        '{{ table_name }}' as table_name,
        {{ transient_hash(key) }} as key_hash
    from ({{ input_table(table_name).sql }}) as typed
    where {{ key[0] }} is not null
    group by all
    having count(*) > 1
    {{ 'union all' if not loop.last }}
{% endfor %}
