-- A day is decided once. Its list may already have been sent, so a re-run can only take names off it. A draft starts afresh.
with logged as (

    select decisions.*
    from {{ history('decision_log') }} as decisions
    inner join {{ ref('run_settings') }} as settings on decisions.as_of = settings.as_of and settings.makes_list and settings.publish

)

select
    *,
    true as was_logged
from logged

union all

select
    *,
    false as was_logged
from {{ ref('new_decisions') }}
where not exists (select 1 from logged)
