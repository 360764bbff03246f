with decided as (

    select decisions.*
    from {{ history('decision_log') }} as decisions
    inner join {{ ref('run_settings') }} as settings on decisions.as_of < settings.as_of and not settings.is_experiment

),

-- On a day with next to no holdout both sides were treated alike, so neither its gains nor its costs are measured.
shares as (

    select used.holdout_share, used.first_on
    from (select holdout_share, min(as_of) as first_on from decided group by holdout_share) as used
    cross join {{ ref('household_draws') }} as draws
    group by used.holdout_share, used.first_on
    having sum(cast(draws.holdout_draw < used.holdout_share as int)) between 30 and count(*) - 30

),

programme as (

    select
        min(shares.first_on) as started_on,
        settings.as_of,
        min(shares.holdout_share) as least_holdout,
        max(shares.holdout_share) as most_holdout
    from shares
    cross join {{ ref('run_settings') }} as settings
    group by settings.as_of

),

-- If the holdout's size was changed, those who were in it for only part of the time are left out.
compared as (

    select
        audience.customer_id,
        audience.household_id,
        draws.holdout_draw >= programme.most_holdout as is_reachable
    from {{ ref('household_draws') }} as draws
    inner join programme on draws.holdout_draw < programme.least_holdout or draws.holdout_draw >= programme.most_holdout
    inner join {{ ref('audience') }} as audience on draws.household_id = audience.household_id

),

withdrawn as (

    select decision_id from {{ history('list_log') }}
    group by decision_id
    having not max_by(is_listed, revision)

),

-- A customer's costs count only if their sales do.
spent as (

    select cast(coalesce(sum(cast(decided.expected_cost as decimal(28, 6))), 0) as double) as cost
    from decided
    inner join shares on decided.holdout_share = shares.holdout_share
    inner join compared on decided.customer_id = compared.customer_id and compared.is_reachable
    where decided.arm = 'treated' and not exists (select 1 from withdrawn where withdrawn.decision_id = decided.decision_id)

),

-- Each sale counts once, at the margin of the action that names its category, or else of one that takes any order.
margins as (

    select
        outcome_category,
        outcome,
        margin
    from {{ ref('staged_actions') }}
    where outcome_source = 'orders'
    qualify row_number() over (partition by outcome_category order by outcome desc, abs(margin) asc, action_id asc) = 1

),

conversions as (

    select
        conversions.customer_id,
        cast(conversions.converted_at as date) as sold_on,
        concat('action ', actions.action_id) as sold,
        actions.outcome,
        actions.margin,
        coalesce(conversions.amount, 0) as amount,
        programme.started_on
    from {{ ref('staged_conversions') }} as conversions
    inner join programme on conversions.converted_at >= programme.started_on - 365 and conversions.known_on < programme.as_of
    inner join {{ ref('staged_actions') }} as actions on conversions.action_id = actions.action_id

),

sales as (

    select
        orders.customer_id,
        orders.ordered_on as sold_on,
        named.outcome_category as sold,
        coalesce(named.outcome, unnamed.outcome) as outcome,
        coalesce(named.margin, unnamed.margin) as margin,
        orders.amount,
        programme.started_on
    from {{ ref('staged_orders') }} as orders
    -- This join comes first, so that until there is a programme the orders are not read.
    inner join programme on orders.ordered_on >= programme.started_on - 365 and orders.known_on < programme.as_of
    left join margins as named on orders.category = named.outcome_category
    left join (select * from margins where outcome_category is null) as unnamed on true
    -- An order on the day of a conversion is probably that conversion.
    left join (select distinct customer_id, sold_on from conversions) as converted
        on orders.customer_id = converted.customer_id and orders.ordered_on = converted.sold_on
    where named.margin is not null or (unnamed.margin is not null and converted.customer_id is null)
    union all
    select * from conversions

),

-- A conversion counts once a day, and spending needs no day.
earnings as (

    select
        customer_id,
        sold_on >= started_on as is_during,
        margin * case when outcome = 'spend' then sum(amount) else cast(max(amount) >= 0 as int) end as earned
    from sales
    group by customer_id, sold, outcome, margin, sold_on >= started_on, case when outcome <> 'spend' then sold_on end

),

households as (

    select
        compared.household_id,
        compared.is_reachable,
        coalesce(sum(earnings.earned) filter (where earnings.is_during), 0) as during,
        coalesce(sum(earnings.earned) filter (where not earnings.is_during), 0) as year_before
    from compared
    left join earnings on compared.customer_id = earnings.customer_id
    group by all

),

adjusted as (

    select
        'programme' as measure,
        household_id,
        is_reachable,
        cast(1 as double) as weight,
        case when is_reachable then 1 else -1 end * (
            during - year_before * coalesce(covar_pop(during, year_before) over () / nullif(var_pop(year_before) over (), 0), 0)
        ) as term
    from households

)

select
    programme.started_on,
    programme.as_of,
    cast(means.n_reachable as bigint) as n_reachable,
    cast(means.n_holdout as bigint) as n_holdout,
    spent.cost,
    {{ with_interval(
        'incremental_profit', 'means.n_reachable * means.estimate - spent.cost', 'means.n_reachable * means.std_error'
    ) }}
from (
    {{ clustered_mean('adjusted', ['measure'], ['is_reachable'], {
        'n_reachable': 'cast(is_reachable as int)', 'n_holdout': 'cast(not is_reachable as int)',
    }) }}
) as means
cross join programme
cross join spent
