{# One table's row of the manifest. Before the manifest is built, a table with no columns stands in. #}
{% macro input_table(table_name) %}
    {% set rows = rows_of(ref('input_manifest'), "table_name = '" ~ table_name ~ "'") %}
    {{ return({
        'provided': rows[0].provided,
        'sql': rows[0].select_sql,
        'supplied': fromjson(rows[0]['columns']),
        'features': fromjson(rows[0].features),
        'protected': fromjson(rows[0].protected),
    } if rows else {'provided': false, 'sql': 'select 1 as unread', 'supplied': [], 'features': {}, 'protected': []}) }}
{% endmacro %}


{#
    What makes a row the same row. A refund often repeats its order's id, so its time is part of its key.
    Consent and suppressions have no key: every row of theirs counts.
#}
{% macro row_keys() %}
    {{ return({
        'orders': ['order_id', 'line_id', 'case when amount < 0 then ordered_at end'],
        'customers': ['customer_id', 'coalesce(effective_at, loaded_at)'],
        'actions': ['action_id'],
        'assignments': ['campaign_id', 'action_id', 'customer_id', 'cast(assigned_at as date)'],
        'channels': ['channel'],
        'capacity': ['resource', 'site_id'],
        'stock': ['action_id', 'site_id'],
        'vehicles': ['vehicle_id', 'customer_id', 'effective_at'],
        'bikes': ['bike_id', 'customer_id'],
        'memberships': ['customer_id', 'started_at'],
        'sites': ['site_id'],
        'local_conditions': ['site_id', 'observed_at'],
        'experiment': ['customer_id', 'cast(assigned_at as date)'],
        'experiment_score': ['customer_id'],
    }) }}
{% endmacro %}


{#
    The size that a table's numbers must stay below, either side of zero, as {column: limit}. Each leaves room in the
    type that the number is later cast to or added to: a decimal for money and local conditions, a date for days.
#}
{% macro number_limits(table_name) %}
    {% set money, days, reading = 10 ** 12, 40000, 10 ** 7 %}
    {{ return({
        'orders': {'amount': money},
        'conversions': {'amount': money},
        'experiment': {'outcome': money, 'pre_outcome': money},
        'actions': {
            'margin': money, 'contact_cost': money, 'discount_cost': money,
            'window_days': days, 'cooldown_days': days, 'mot_window_days': days,
        },
        'local_conditions': {'temperature': reading, 'rainfall': reading, 'fuel_price': reading},
    }.get(table_name, {})) }}
{% endmacro %}


{# Values that can be read but cannot be right, as {condition: reason}. #}
{% macro row_rules(table_name) %}
    {% set probability = {'probability not between 0 and 1': 'probability is not between 0 and 1'} %}
    {% set rules = {
        'orders': {'customer_id is null': 'guest'},
        'actions': {
            'window_days < 1': 'window_days is below 1',
            'least(contact_cost, discount_cost, cooldown_days) < 0': 'a cost or the cooldown is negative',
            "outcome = 'spend' and discount_cost >= 1": 'discount_cost is per unit spent, like margin, so it must be below 1',
            "outcome not in ('conversion', 'spend')": 'outcome is neither conversion nor spend',
        },
        'assignments': probability,
        'experiment': probability,
        'suppressions': {last_day_of_suppression('ends_at') ~ ' < cast(starts_at as date)': 'ends_at is before starts_at'},
        'channels': {'least(max_contacts_per_fortnight, max_sends) < 0': 'a limit is negative'},
        'capacity': {'slots < 0': 'slots is negative'},
    }.get(table_name, {}) %}
    {% for column, limit in number_limits(table_name).items() %}
        {# As a double, because abs() overflows on the lowest integer. #}
        {% do rules.update({
            'abs(cast(' ~ column ~ ' as double)) >= ' ~ limit: column ~ ' is too large: its size must be below ' ~ '{:,}'.format(limit)
        }) %}
    {% endfor %}
    {{ return(rules) }}
{% endmacro %}


{% macro names_customers(table_name) %}
    {{ return(table_name.startswith('experiment') or 'customer_id' in input_table(table_name).supplied) }}
{% endmacro %}


{# Every row of an input, with `rejected_because` set on those that are not used. #}
{% macro checked_rows(table_name) %}
    {% set source = input_table(table_name) %}
    {% set repeats = rows_of(ref('repeated_keys'), "table_name = '" ~ table_name ~ "' limit 1") %}
    {% set erased -%}
        {% if rows_of(ref('erased_keys'), 'true limit 1') and names_customers(table_name) -%}
            case when {{ transient_hash(['customer_id']) }} in (select key_hash from {{ ref('erased_keys') }}) then 'erased' end,
        {%- endif %}
    {%- endset %}
    {% set reason -%}
        coalesce({{ erased }}rejected_because{% for condition, why in row_rules(table_name).items() %}, case when {{ condition }} then '{{ why }}' end{% endfor %})
    {%- endset %}
    select * except (rejected_because), {{ reason }} as rejected_because
    from ({{ source.sql }}) as typed
    {% if repeats %}
        {% set key = row_keys()[table_name] %}
        {% set is_repeated -%}
            rejected_because is null and {{ key[0] }} is not null and {{ transient_hash(key) }} in (
                select key_hash from {{ ref('repeated_keys') }} where table_name = '{{ table_name }}'
            )
        {%- endset %}
        {% set columns = column_kinds(source.sql) %}
        {% set values = columns | reject('in', ['loaded_at', 'row_location', 'rejected_because']) | join(', ') %}
        where not ({{ is_repeated }})
        union all
        select * except (rejected_because), coalesce({{ reason }}, case
            when count(*) over (partition by {{ key | join(', ') }}) > count(*) over (partition by {{ values }})
                then 'conflicts with another row that has the same key'
            when row_number() over (
                partition by {{ values }} order by {{ 'loaded_at nulls first, ' if 'loaded_at' in columns }}row_location
            ) > 1 then 'exact repeat'
        end) as rejected_because
        from ({{ source.sql }}) as typed
        where {{ is_repeated }}
    {% endif %}
{% endmacro %}


{% macro kept_rows(table_name) -%}
    (select * from ({{ checked_rows(table_name) }}) as checked where rejected_because is null)
{%- endmacro %}


{# The day on which a row became known: when it happened, or when it was loaded if that is later. #}
{% macro known_on(happened_at) -%}
    cast(greatest({{ happened_at }}, loaded_at) as date)
{%- endmacro %}


{# A flat experiment without dates is taken as one campaign, long closed. #}
{% macro undated() -%}
    cast('1900-02-01' as date)
{%- endmacro %}
