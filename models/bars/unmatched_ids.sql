-- One row per table of bars. If its ids are of another kind than the customers', they protect nobody.
with kinds as (

    select distinct contains(customer_id, '@') as is_address from {{ ref('current_customers') }}

),

ids as (

    select
        case bars.kind when 'suppression' then 'suppressions' when 'withdrawal' then 'consent' else 'events' end as table_name,
        bars.customer_id,
        contains(bars.customer_id, '@') in (select is_address from kinds) as is_same_kind,
        bool_or(matches.is_customer) as is_matched,
        bool_or(matches.customer_id <> bars.customer_id) as has_lookalike
    from {{ ref('bars') }} as bars
    inner join {{ ref('barred_ids') }} as matches on bars.customer_id = matches.written_id
    where bars.is_exported
    group by all

)

select
    table_name,
    count(*) as ids,
    count(*) filter (where not is_matched) as unmatched,
    count(*) filter (where not is_same_kind) as of_another_kind,
    count(*) filter (where has_lookalike) as with_lookalike
from ids
group by all
