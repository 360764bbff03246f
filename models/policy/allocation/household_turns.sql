{% set cap = rows_of(ref('allocation_size')) | map(attribute='max_allocation_options') | first | default(0) %}

-- Each limit goes first to those who would hold on through the steepest rise in its price. A withheld household must
-- fit in what is left like any other, but uses nothing up.
with crowded_out as (

    select distinct household_id
    from (
        select
            usage.household_id,
            limits.remaining,
            usage.amount + coalesce(sum(case when not usage.is_withheld then usage.amount end) over (
                partition by usage.limit_number order by usage.advantage / usage.amount desc, usage.household_id asc
                rows between unbounded preceding and 1 preceding
            ), 0) as used
        from ({{ limit_usage(ref('favourites')) }}) as usage
        inner join {{ ref('open_limits') }} as limits on usage.limit_number = limits.limit_number
        where usage.pays and usage.amount > 0
    ) as turns
    where {{ exceeds('used', 'remaining') }}

),

placed as (

    select
        favourites.*,
        favourites.advantage / favourites.highest_value as relative_advantage,
        crowded_out.household_id is null as fits
    from {{ ref('favourites') }} as favourites
    left join crowded_out on favourites.household_id = crowded_out.household_id

),

closest as (

    select household_id
    from (
        select household_id, fits, relative_advantage, options from placed
        order by fits, relative_advantage, household_id
        limit {{ cap }}
    ) as nearest
    qualify sum(options) over (order by fits, relative_advantage, household_id) <= {{ cap }}

)

select
    placed.* except (options, advantage, highest_value, relative_advantage, pays, fits),
    closest.household_id is not null as is_close_call,
    closest.household_id is null and placed.pays and placed.fits as is_chosen
from placed
left join closest on placed.household_id = closest.household_id
