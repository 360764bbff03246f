-- A policy is worth the sum, over actions, of what it earns on that action's own rows, times the share of customers who
-- are eligible for the action. Limits and fatigue are left out, for every policy alike.
with eligible_shares as (

    select
        actions.action_id,
        avg(cast({{ meets() }} as int)) as eligible_share
    from ({{ action_conditions(ref('feature_values')) }}) as conditions
    cross join (select distinct action_id from {{ ref('policy_choices') }}) as actions
    group by all

),

choices as (

    select
        choices.*,
        count(*) over (partition by choices.row_id) as options,
        row_number() over (partition by choices.row_id order by choices.expected_value desc, choices.action_id asc) = 1
        and choices.expected_value > 0 as is_ours,
        row_number() over (partition by choices.row_id order by choices.propensity_value desc, choices.action_id asc) = 1
            as is_likeliest
    from {{ ref('policy_choices') }} as choices

),

tested as (

    select
        choices.*,
        shares.eligible_share,
        choices.weight * shares.eligible_share / sum(choices.weight) over (partition by choices.action_id) as customers
    from choices
    inner join eligible_shares as shares on choices.action_id = shares.action_id
    where choices.profit is not null

),

-- Propensity targeting is allowed as many contacts as ours makes.
marked as (

    select
        *,
        is_likeliest and sum(case when is_likeliest then customers else 0 end) over (order by propensity_value desc, row_id asc)
        <= sum(case when is_ours then customers else 0 end) over () + 1e-12 as is_propensity_pick
    from tested

),

best_single as (

    select action_id
    from tested
    group by action_id
    order by sum(customers * profit) desc, action_id asc
    limit 1

),

policies as (

    {% for policy, share in {
        'nextbest': 'cast(is_ours as int)',
        'nobody': '0',
        'everybody': '1 / options',
        'best_single_action': 'cast(action_id = (select action_id from best_single) as int)',
        'propensity': 'cast(is_propensity_pick as int)',
    }.items() %}
        select *, '{{ policy }}' as policy, {{ share }} as contacted from marked
        {{ 'union all' if not loop.last }}
    {% endfor %}

),

-- A price on spending, stepped through the deciles of value per pound, traces profit against budget.
prices as (

    select
        step,
        min(expected_value / expected_cost) * (1 - 1e-9) as price
    from (
        select
            *,
            1 + floor(10 * {{ mid_rank('-expected_value / expected_cost', 'is_ours', 'customers') }}) as step
        from tested
        where is_ours and expected_cost > 0
    ) as stepped
    group by all

),

priced as (

    select
        choices.row_id,
        choices.action_id,
        prices.step,
        choices.expected_value > prices.price * choices.expected_cost and row_number() over (
            partition by choices.row_id, prices.step
            order by choices.expected_value - prices.price * choices.expected_cost desc, choices.action_id asc
        ) = 1 as is_chosen
    from choices
    cross join prices

),

-- `predicted` carries the spend. The weights make each row stand for its share of all customers.
policy_terms as (

    select
        action_id as tested_action_id,
        household_id,
        treated,
        'policy_profit' as metric,
        policy as subject,
        0 as bin,
        customers as weight,
        contacted * expected_cost as predicted,
        eligible_share * contacted * profit as term
    from policies
    union all
    select
        action_id, household_id, treated, 'policy_gap', policy, 0, customers, contacted,
        eligible_share * (cast(is_ours as int) - contacted) * profit
    from policies
    union all
    select
        tested.action_id, tested.household_id, tested.treated, 'budget_profit', 'nextbest', priced.step, tested.customers,
        cast(priced.is_chosen as int) * tested.expected_cost,
        tested.eligible_share * cast(priced.is_chosen as int) * tested.profit
    from tested
    inner join priced on tested.row_id = priced.row_id and tested.action_id = priced.action_id

)

select
    {{ "concat(" ~ economics() ~ ", ' ', (select md5(" ~ join_text('model_version', "','") ~ ') from ' ~ ref('challenger_models') ~ '))' }}
        as model_version,
    cast(null as string) as action_id,
    metric,
    subject,
    cast(bin as int) as bin,
    (select min(model_version) from {{ ref('challenger_models') }}) as label,
    cast(n_treated as bigint) as n_treated,
    cast(n_control as bigint) as n_control,
    round(predicted, 10) as predicted,
    estimate,
    std_error
from (
    {{ clustered_mean('policy_terms', ['metric', 'subject', 'bin'], ['tested_action_id'], {
        'n_treated': 'cast(treated as int)',
        'n_control': 'cast(not treated as int)',
        'predicted': 'weight * predicted',
    }) }}
) as means
