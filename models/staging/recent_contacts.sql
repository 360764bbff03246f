{{ config(materialized='replaced_table') }}

with horizon as (

    select
        settings.as_of,
        settings.is_experiment,
        settings.as_of - (select greatest(14, max(window_days), max(cooldown_days)) + 3 from {{ ref('staged_actions') }})
            as since
    from {{ ref('run_settings') }} as settings

),

-- A withheld decision counts as if it had been sent. If the arms were handled differently afterwards, comparing them
-- would measure that as well.
logged as (

    select
        decisions.decision_id,
        decisions.customer_id,
        decisions.action_id,
        decisions.channel,
        decisions.as_of as decided_on,
        decisions.arm = 'treated' as was_sent
    from {{ history('decision_log') }} as decisions
    inner join horizon on decisions.as_of between horizon.since and horizon.as_of

),

decided as (

    select * from logged
    union all
    select
        null as decision_id,
        assignments.customer_id,
        assignments.action_id,
        actions.channel,
        cast(assignments.assigned_at as date) as decided_on,
        assignments.treated as was_sent
    from {{ ref('staged_assignments') }} as assignments
    inner join {{ ref('staged_actions') }} as actions on assignments.action_id = actions.action_id
    inner join horizon on assignments.assigned_at >= horizon.since and assignments.assigned_at < horizon.as_of + 1
    anti join logged
        on
            assignments.customer_id = logged.customer_id
            and assignments.action_id = logged.action_id
            and logged.decided_on = cast(assignments.assigned_at as date)
    where (assignments.treated or assignments.randomised) and not horizon.is_experiment

),

-- Past a fortnight, a contact matters only to the cooldown of the action that it names.
sends as (

    select
        contacts.decision_id,
        contacts.customer_id,
        contacts.channel,
        contacts.action_id,
        contacts.sent_at,
        contacts.sent_on
    from {{ ref('staged_contacts') }} as contacts
    inner join horizon on contacts.sent_on between horizon.since and horizon.as_of
    where contacts.sent_on > horizon.as_of - 14 or coalesce(contacts.action_id, contacts.decision_id) is not null

),

other_contacts as (

    select sends.* except (decision_id) from sends
    anti join logged on sends.decision_id = logged.decision_id

),

-- A send that comes back without its decision_id is the first like it within two days of the decision.
echoes as (

    select contacts.*
    from decided
    inner join other_contacts as contacts
        on
            decided.customer_id = contacts.customer_id
            and decided.channel = contacts.channel
            and decided.action_id = coalesce(contacts.action_id, decided.action_id)
            and contacts.sent_on between decided.decided_on and decided.decided_on + 2
    anti join sends on decided.decision_id = sends.decision_id
    where decided.was_sent
    qualify row_number() over (
        partition by decided.customer_id, decided.action_id, decided.decided_on
        order by contacts.action_id asc nulls last, contacts.sent_at asc
    ) = 1

),

unmatched as (

    select * from other_contacts
    except all
    select * from echoes

),

touches as (

    -- Today's own decisions are left out, so that a re-run sees what the first run saw.
    select
        decided.customer_id,
        decided.channel,
        decided.action_id,
        decided.decided_on as contacted_on,
        decided.was_sent,
        true as is_measured
    from decided
    cross join horizon
    where decided.decision_id is null or decided.decided_on < horizon.as_of
    union all
    select
        customer_id,
        channel,
        action_id,
        sent_on as contacted_on,
        true as was_sent,
        false as is_measured
    from unmatched

)

select
    customers.household_id,
    touches.*,
    {{ days_between('touches.contacted_on', 'horizon.as_of') }} as days_ago
from touches
inner join {{ ref('current_customers') }} as customers on touches.customer_id = customers.customer_id
cross join horizon
