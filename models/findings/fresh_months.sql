with assigned as (

    select
        assignments.* except (household_id),
        campaigns.month,
        {{ household_of('assignments', 'customers') }} as household_id
    from {{ ref('all_assignments') }} as assignments
    inner join {{ ref('campaigns') }} as campaigns on {{ in_campaign('assignments', 'campaigns') }}
    inner join {{ ref('measured_months') }} as months
        on campaigns.action_id = months.action_id and campaigns.month = months.month and not months.is_kept
    left join {{ ref('current_customers') }} as customers on assignments.customer_id = customers.customer_id
    where campaigns.is_comparable and campaigns.randomised

),

numbered as (

    select
        * except (probability),
        {{ treated_probability() }} as probability
    from assigned

),

-- The covariate is what the model expected without a contact or, where there was no model, the window before.
with_outcomes as (

    select
        *,
        coalesce(outcome_if_control, pre_outcome, 0) as covariate
    from ({{ labelled_assignments('numbered') }}) as labelled
    where probability > 0 and probability < 1

),

fits as (

    select
        action_id,
        month,
        outcome_if_control is null as is_unmodelled,
        avg(outcome) as mean_outcome,
        avg(covariate) as mean_covariate,
        coalesce(covar_pop(outcome, covariate) / nullif(round(var_pop(covariate), 12), 0), 0) as slope,
        -- Arms that differed before the contact were not drawn at random, whatever the export says.
        coalesce(
            count(*) * power(covar_pop(cast(treated as int) - probability, covariate), 2)
            / nullif(round(var_pop(covariate) * avg(probability * (1 - probability)), 12), 0) > 49
            and not bool_or(is_own),
            false
        ) as is_lopsided
    from with_outcomes
    group by all

),

adjusted as (

    select
        with_outcomes.*,
        fits.is_lopsided,
        fits.mean_outcome + fits.slope * (with_outcomes.covariate - fits.mean_covariate) as expected
    from with_outcomes
    inner join fits
        on
            with_outcomes.action_id = fits.action_id
            and with_outcomes.month = fits.month
            and (with_outcomes.outcome_if_control is null) = fits.is_unmodelled

),

-- Weighting by the chance of being treated makes this the effect on those who were.
effects as (

    select
        *,
        probability as weight,
        {{ doubly_robust('outcome', 'expected', 'expected') }} as term
    from adjusted

)

{% set measurable = 'least(means.n_treated, means.n_control) >= 10 and means.responses > 0 and means.lopsided = 0' %}
select
    means.action_id,
    means.month,
    months.witness,
    months.measured_on,
    months.is_settled,
    cast(means.n_treated as bigint) as n_treated,
    cast(means.n_control as bigint) as n_control,
    round(means.treated_outcome, 4) as treated_outcome,
    case when {{ measurable }} then means.estimate end as effect,
    case when {{ measurable }} then means.std_error end as effect_se
from (
    {{ clustered_mean('effects', ['action_id', 'month'], extras={
        'n_treated': 'cast(treated as int)',
        'n_control': 'cast(not treated as int)',
        'responses': 'cast(outcome <> 0 as int)',
        'lopsided': 'cast(is_lopsided as int)',
        'treated_outcome': 'case when treated then outcome else 0 end',
    }) }}
) as means
inner join {{ ref('measured_months') }} as months on means.action_id = months.action_id and means.month = months.month
