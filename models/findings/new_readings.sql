with drift as (

    select
        'drift' as monitor,
        actions.action_id as subject,
        count(drift.feature) as n,
        max(drift.psi) as value,
        settings.psi_fail as threshold,
        case
            when bool_or(drift.status = 'retrain') then 'retrain'
            when bool_or(drift.status = 'alert') then 'alert'
            when bool_or(drift.status = 'ok') then 'ok'
            else 'insufficient_data'
        end as status
    from {{ ref('staged_actions') }} as actions
    cross join {{ ref('run_settings') }} as settings
    left join {{ ref('feature_drift') }} as drift
        on actions.action_id = drift.action_id and drift.status in ('ok', 'alert', 'retrain')
    group by actions.action_id, settings.psi_fail

),

weekly as (

    select * from {{ ref('calibration_drift') }}
    union all
    select * from {{ ref('uplift_decay') }}

),

readings as (

    select * from drift
    union all
    select * from {{ ref('guardrails') }}
    union all
    select * from weekly
    where exists (select 1 from {{ ref('weekly_look') }})

)

select
    settings.as_of,
    readings.*
from readings
cross join {{ ref('run_settings') }} as settings
