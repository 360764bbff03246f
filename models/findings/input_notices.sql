-- What the log and the report say about the input, a sentence a row. None quotes a customer's id.
with named as (

    select
        origin,
        kind,
        count(*) over (partition by origin, kind) as n,
        -- A column of words that was mapped by mistake may hold ids.
        case when kind = 'word' and regexp_extract(name, '@|[0-9]{5}', 0) <> '' then '(an id)' else name end
        || case when could_be is null then coalesce(' (' || way_out || ')', '') else '' end as name
    from {{ ref('unused_inputs') }}
    qualify kind <> 'word' or row_number() over (partition by origin, kind order by could_be nulls last, name) <= 50

)

select
    concat(
        origin, ': ', kind, case when n > 1 then 's' else '' end, ' not used: ', {{ join_text('name', "', '") }},
        case when n > count(*) then ', and others in the table unused_inputs.' else '.' end
    ) as message,
    false as is_warning
from named
group by origin, kind, n

union all

select
    concat(
        count(*), ' ', kind, case when count(*) > 1 then 's seen earlier are' else ' seen earlier is' end,
        ' missing from the export, and still obeyed. The table missing_bars has the details.'
    ),
    -- Events are often exported as a rolling window.
    kind in ('suppression', 'withdrawal')
from {{ ref('missing_bars') }}
group by kind

union all

select
    concat(table_name, ': ', with_lookalike, ' ids also bar a customer whose id differs by case, spaces, leading zeros or .0.'),
    false
from {{ ref('unmatched_ids') }}
where with_lookalike > 0

union all

select concat(table_name, ': ', unmatched, ' of ', ids, ' ids match no customer. They are kept, in case they become one.'), false
from {{ ref('unmatched_ids') }}
where unmatched > 0
