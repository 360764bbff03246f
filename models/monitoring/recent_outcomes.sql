with closed as (

    select
        decisions.*,
        cast(decisions.as_of as timestamp) as assigned_at,
        decisions.arm = 'treated' as treated,
        {{ days_between('decisions.as_of + actions.window_days', 'look.as_of') }} as days_since_close,
        actions.direction,
        actions.scale
    from {{ history('decision_log') }} as decisions
    inner join {{ ref('staged_actions') }} as actions on decisions.action_id = actions.action_id
    inner join {{ ref('weekly_look') }} as look on decisions.as_of + actions.window_days between look.as_of - 83 and look.as_of
    inner join {{ ref('orders_feed') }} as feed on {{ window_has_closed('decisions.as_of') }}
    -- A model is judged only by the attribution rule that it was fitted for.
    inner join {{ history('model_registry') }} as registry
        on decisions.model_version = registry.model_version and actions.attribution_rule = registry.attribution_rule
    where decisions.uplift is not null and decisions.customer_id is not null

)

select * from ({{ labelled('closed') }}) as labelled
