-- How today's list differs from what the logs say it is. After a first run, or a re-run that changes nothing: no rows.
with earlier as (

    select
        changes.decision_id,
        max_by(changes.is_listed, changes.revision) as is_listed,
        max(changes.revision) as revision
    from {{ history('list_log') }} as changes
    inner join {{ ref('run_settings') }} as settings on changes.as_of = settings.as_of
    group by changes.decision_id

)

select
    decisions.as_of,
    decisions.decision_id,
    list.decision_id is not null as is_listed,
    (select coalesce(max(logged.revision), 1) + 1 from earlier as logged) as revision
from {{ history('decision_log') }} as decisions
inner join {{ ref('run_settings') }} as settings on decisions.as_of = settings.as_of and settings.makes_list
left join {{ ref('proposed_list') }} as list on decisions.decision_id = list.decision_id
left join earlier on decisions.decision_id = earlier.decision_id
where decisions.arm = 'treated' and coalesce(earlier.is_listed, true) <> (list.decision_id is not null)
