{{ config(materialized='replaced_view') }}

with revisions as (

    select as_of, 1 as revision from {{ ref('decisions') }}
    union distinct
    select as_of, revision from {{ history('list_log') }}

),

numbered as (

    select
        *,
        revision = max(revision) over (partition by as_of) as is_latest
    from revisions

),

withdrawn as (

    select
        revisions.revision,
        changes.decision_id
    from revisions
    inner join {{ history('list_log') }} as changes
        on revisions.as_of = changes.as_of and revisions.revision >= changes.revision
    group by revisions.revision, changes.decision_id
    having not max_by(changes.is_listed, changes.revision)

)

select
    decisions.decision_id,
    decisions.as_of,
    decisions.customer_id,
    decisions.household_id,
    decisions.action_id,
    decisions.channel,
    decisions.expected_value,
    numbered.revision,
    numbered.is_latest
from {{ ref('decisions') }} as decisions
inner join numbered on decisions.as_of = numbered.as_of
left join withdrawn on decisions.decision_id = withdrawn.decision_id and numbered.revision = withdrawn.revision
where decisions.arm = 'treated' and withdrawn.decision_id is null
