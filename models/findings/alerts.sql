{{ config(materialized='replaced_view') }}

-- dbt's monitoring tests sit on this leaf, so that they fail the run without holding back the rest of the list.
with latest_readings as (

    select * from {{ ref('all_readings') }}
    qualify as_of = max(as_of) over (partition by monitor)

)

select
    case when status = 'retrain' then 'drift' else 'near_drift' end as alert,
    concat(
        action_id, ': ', feature, ' has drifted (PSI ', round(psi, 2), ').',
        case when status = 'retrain' then ' The action is not ranked by this model.' else '' end
    ) as message
from {{ ref('feature_drift') }}
where status in ('alert', 'retrain')

union all

select 'calibration', concat(subject, ': recent predictions are off (ECE ', round(value, 3), ').')
from latest_readings
where status = 'miscalibrated'

union all

select
    case when controls.as_of = settings.as_of and controls.decided_by = 'nextbest' then 'intervention' else 'control' end,
    concat(controls.event, ' of ', controls.scope, ' ', controls.subject, ' since ', controls.as_of, ': ', controls.reason)
from {{ ref('controls') }} as controls
cross join {{ ref('run_settings') }} as settings
where
    controls.scope <> 'decay'
    or controls.subject in (select action_id from {{ ref('action_policies') }} where has_decayed)
