{{ config(materialized='replaced_table') }}
-- depends_on: {{ ref('erased_keys') }}
-- depends_on: {{ ref('repeated_keys') }}

with kept as (

    {% for input in rows_of(ref('input_manifest'), 'provided') or [{'table_name': 'orders'}] %}
        select
            '{{ input.table_name }}' as table_name,
            count(*) as rows_kept
        from {{ ref('staged_orders') if input.table_name == 'orders' else kept_rows(input.table_name) }} as kept_rows
        {{ 'union all' if not loop.last }}
    {% endfor %}

),

rejected as (

    select
        table_name,
        count(*) as rows_rejected,
        count(*) filter (where reason = 'guest') as guest_rows,
        count(*) filter (where is_fault) as faulty_rows,
        min(concat_ws(': ', row_location, reason)) filter (where is_fault) as example
    from {{ ref('rejected_rows') }}
    group by all

),

counted as (

    select
        manifest.table_name,
        manifest.origin,
        manifest.rows_in,
        kept.rows_kept,
        rejected.example,
        coalesce(rejected.rows_rejected, 0) as rows_rejected,
        coalesce(rejected.guest_rows, 0) as guest_rows,
        coalesce(rejected.faulty_rows, 0) as faulty_rows,
        case
            -- Each row of these is a rule, and dropping a rule would contact the wrong people.
            when manifest.table_name in ('consent', 'suppressions', 'actions', 'channels', 'capacity') then 0
            -- A handful of bad rows is no reason to stop, even in a small table.
            else greatest(settings.max_rejected_share * manifest.rows_in, least(5, 0.2 * manifest.rows_in))
        end as faults_allowed
    from {{ ref('input_manifest') }} as manifest
    inner join kept on manifest.table_name = kept.table_name
    left join rejected on manifest.table_name = rejected.table_name
    cross join {{ ref('run_settings') }} as settings

)

select
    * except (example, faults_allowed),
    case
        when faulty_rows > faults_allowed
            then concat(
                origin, ': ', faulty_rows, ' of ', rows_in, ' rows cannot be used (', example, '). ',
                'The table rejected_rows lists them all. ',
                case
                    when faults_allowed = 0 then concat('No row of ', table_name, ' may be dropped: correct them.')
                    when table_name = 'orders' and example like '%same key'
                        then 'If these are order lines, map line_id in the columns setting.'
                    else 'Correct them, or raise max_rejected_share.'
                end
            )
    end as message
from counted
