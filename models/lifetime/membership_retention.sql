{{ config(materialized='replaced_view') }}

with fitted as (

    select
        max(estimate) filter (where parameter = 'alpha') as alpha,
        max(estimate) filter (where parameter = 'beta') as beta
    from {{ ref('purchase_model_parameters') }}
    where model = 'sbg'

),

renewals as (

    select
        periods.n as renewal,
        (fitted.beta + periods.n - 1) / (fitted.alpha + fitted.beta + periods.n - 1) as retention,
        sum(case when spells.renewals >= periods.n then spells.members else 0 end) as renewed,
        sum(case when spells.has_left and spells.renewals = periods.n - 1 then spells.members else 0 end) as lapsed
    from ({{ counting(1, 36) }}) as periods
    cross join fitted
    cross join {{ ref('membership_spells') }} as spells
    group by all

)

select
    renewal,
    cast(renewed + lapsed as bigint) as members_due,
    renewed / nullif(renewed + lapsed, 0) as observed_retention,
    retention,
    exp(sum(ln(retention)) over (order by renewal)) as survival
from renewals
