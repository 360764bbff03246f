{% set source = input_table('experiment') if input_table('experiment').provided else input_table('customers') %}
{% set kinds = column_kinds('select * from ' ~ ref('staged_customers')) if source.protected else {} %}
-- depends_on: {{ ref('staged_customers') }}, {{ ref('run_settings') }}

-- This is the only model that reads protected columns. Its joins and the audit's sums do not fit in memory together.
with latest as (

    select * from {{ ref('staged_customers') }}
    where {{ 'true' if source.protected else 'false' }}
    qualify row_number() over (partition by customer_id order by version_order desc, known_on desc) = 1

),

members as (

    {{ literal_rows({'customer_id': 'string', 'attribute': 'string', 'protected_group': 'string'}, []) }}
    {% for name in source.protected %}
        {% set column = 'latest.extra_' ~ name %}
        {% set kind = kinds['extra_' ~ name] %}
        {% set number = 'floor(' ~ days_between('cast(' ~ column ~ ' as date)', 'settings.as_of') ~ ' / 365.25)' if kind == 'time' else column %}
        union all
        select
            latest.customer_id,
            '{{ name }}',
            {% if kind == 'text' %}
                {{ column }}
            {% else %}
                {# Ages and years go into decades; small numbers are codes. #}
                case
                    when {{ number }} < 10 then cast(try_cast({{ number }} as int) as string)
                    when {{ number }} >= 10 then cast(try_cast(10 * floor({{ number }} / 10) as int) as string) || 's'
                end
            {% endif %}
        from latest
        cross join {{ ref('run_settings') }} as settings
    {% endfor %}

),

reachable as (

    select distinct customer_id from {{ ref('candidates') }}
    where excluded_because is null

)

select
    members.attribute,
    audience.customer_id,
    audience.household_id,
    coalesce(members.protected_group, '(unknown)') as protected_group,
    list.customer_id is not null as is_listed,
    reachable.customer_id is not null as is_reachable
from members
inner join {{ ref('audience') }} as audience on members.customer_id = audience.customer_id
left join reachable on members.customer_id = reachable.customer_id
left join {{ ref('proposed_list') }} as list on members.customer_id = list.customer_id
