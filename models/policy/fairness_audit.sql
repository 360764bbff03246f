with contact_terms as (

    select
        attribute,
        household_id,
        protected_group,
        cast(1 as double) as weight,
        cast(is_listed as int) as term,
        cast(is_reachable as int) as is_reachable
    from {{ ref('protected_groups') }}

),

rates as (

    select
        *,
        max(case when weight >= 100 then estimate end) over (partition by attribute) as highest_rate
    from ({{ clustered_mean('contact_terms', ['attribute', 'protected_group'], extras={'reachable': 'is_reachable'}) }}) as means
    -- Smaller groups would point at individuals.
    where weight >= 10

)

select
    attribute,
    protected_group,
    cast(weight as bigint) as customers,
    reachable / weight as eligible_rate,
    {{ with_interval('contact_rate') }},
    estimate / nullif(highest_rate, 0) as ratio_to_highest,
    coalesce(estimate + 1.96 * std_error < 0.8 * highest_rate and weight >= 100, false) as is_left_out
from rates
