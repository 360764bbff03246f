{{ config(materialized='replaced_view') }}

-- A measure that could not be taken is a loss: no gate passes on a NULL.
with contests as (

    select
        action_id,
        count(*) filter (where estimate > 0) = 4 as wins_all,
        {{ join_text('case when not coalesce(estimate > 0, false) then subject end', "', '") }} as lost_on
    from {{ ref('gate_estimates') }}
    group by all

),

judged as (

    select
        challengers.model_version,
        challengers.incumbent_version,
        evidence.verdict,
        case
            when challengers.incumbent_version is null then null
            when contests.action_id is null then 'there is no closed window that neither model has seen'
            when not contests.wins_all then concat('it did not win on ', contests.lost_on)
            when not evidence.is_calibrated then 'it failed the calibration gate'
            when evidence.verdict <> 'ranks' then concat('its own verdict is ', evidence.verdict)
        end as refused_because
    from {{ ref('challenger_models') }} as challengers
    inner join {{ ref('model_evidence') }} as evidence on challengers.model_version = evidence.model_version
    left join contests on challengers.action_id = contests.action_id

)

select
    * except (refused_because),
    refused_because is null as promoted,
    coalesce(
        refused_because,
        case when incumbent_version is null then 'no healthy incumbent ranks' else 'it won on all four measures' end
    ) as promotion_reason
from judged
