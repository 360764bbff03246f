{{ config(materialized='replaced_table') }}
-- depends_on: {{ ref('erased_keys') }}
-- depends_on: {{ ref('repeated_keys') }}

with rejected as (

    {% for input in rows_of(ref('input_manifest'), 'provided') or [{'table_name': 'orders'}] %}
        select
            '{{ input.table_name }}' as table_name,
            rejected_because as reason,
            row_location,
            {{ 'amount' if input.table_name == 'orders' else 'cast(null as double)' }} as amount
        from ({{ checked_rows(input.table_name) }}) as checked
        where rejected_because is not null
        {{ 'union all' if not loop.last }}
    {% endfor %}

)

select
    rejected.table_name,
    rejected.reason,
    manifest.origin,
    rejected.row_location,
    rejected.amount,
    rejected.reason not in ('guest', 'exact repeat', 'erased', 'ignored') as is_fault
from rejected
inner join {{ ref('input_manifest') }} as manifest on rejected.table_name = manifest.table_name
