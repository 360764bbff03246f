{{ config(pre_hook="{{ stop_on(ref('feature_catalog')) }}") }}

with last_fits as (

    select * except (model)
    from ({{ usable_models(history('model_registry')) }}) as usable
    qualify row_number() over (partition by action_id order by fit_number desc) = 1

),

drifted as (

    select distinct action_id from {{ ref('incumbent_drift') }}
    where status = 'retrain'

)

select
    definitions.*,
    case
        when not definitions.has_both_arms or definitions.paused_until > settings.as_of then null
        when incumbents.action_id is null then 'no model for this definition'
        when settings.retrain = 'now' then 'requested'
        -- A feed that has stopped looks like drift, and nothing good is learnt from it.
        when feed.trusted_until < settings.as_of then null
        -- All actions move together, so that policies can be compared on the same held-out rows.
        when min(last_fits.trained_on) over () <= settings.as_of - 30 then 'monthly'
        when incumbents.verdict = 'untested' and definitions.closed_rows > last_fits.closed_rows then 'first evidence'
        -- Drift outlasts a refit until newer windows close, so it is tried again weekly at most.
        when
            drifted.action_id is not null
            and last_fits.trained_on < settings.as_of
            and (
                last_fits.fit_reason <> 'drift'
                or last_fits.trained_on <= settings.as_of - 7 and definitions.closed_rows > last_fits.closed_rows
            )
            then 'drift'
    end as fit_reason
from {{ ref('action_definitions') }} as definitions
left join {{ ref('incumbent_models') }} as incumbents on definitions.action_id = incumbents.action_id
left join last_fits on definitions.action_id = last_fits.action_id
left join drifted on definitions.action_id = drifted.action_id
cross join {{ ref('run_settings') }} as settings
cross join {{ ref('orders_feed') }} as feed
