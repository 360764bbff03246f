with effects as (

    select kept.*
    from {{ history('month_log') }} as kept
    inner join {{ ref('measured_months') }} as months
        on kept.action_id = months.action_id and kept.month = months.month and kept.witness = months.witness
    where months.is_kept
    union all
    select * except (is_settled) from {{ ref('fresh_months') }}
    union all
    -- Months that have rolled out of the export stay as they were last measured.
    select kept.*
    from {{ history('month_log') }} as kept
    inner join {{ ref('orders_feed') }} as feed on kept.month < feed.trusted_from
    where
        not exists (
            select 1 from {{ ref('measured_months') }} as months where months.action_id = kept.action_id and months.month = kept.month
        )
    qualify row_number() over (partition by kept.action_id, kept.month order by kept.measured_on desc, kept.witness asc) = 1

),

costed as (

    select
        effects.*,
        actions.margin,
        effects.n_treated * {{ expected_cost('effects.treated_outcome / nullif(effects.n_treated, 0)') }} as cost
    from effects
    inner join {{ ref('staged_actions') }} as actions on effects.action_id = actions.action_id

)

select
    action_id,
    nullif(month, {{ undated() }}) as month,
    n_treated,
    n_control,
    cost,
    {{ with_interval('effect', 'effect', 'effect_se') }},
    {{ with_interval('incremental_profit', 'n_treated * effect * margin - cost', 'n_treated * effect_se * abs(margin)') }}
from costed
