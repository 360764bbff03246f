{% set experiment = settings().experiment %}
{% set vouched = [] %}
{% for name in (experiment.measured_before if experiment else []) %}
    {% do vouched.append(named_feature(name, 'experiment.measured_before')) %}
{% endfor %}
{% set screened = 'has_values' if experiment else "feature in ('days_since_last_order', 'orders_365d', 'spend_365d')" %}
{% set features = rows_of(ref('feature_catalog'), screened) | rejectattr('feature', 'in', vouched) | list %}

-- A flat file has no dates to show that a column was known before the contact, so the data must be asked. Event tables
-- do have dates, so there a difference between the arms means that a campaign was not randomised after all.
with independent_rows as (

    select *
    from {{ ref('training_set') }}
    where {{ 'true' if experiment else 'randomised and not is_own' }}
    qualify row_number() over (partition by action_id, household_id order by row_id % 7, row_id) = 1

),

sampled as (

    select
        *,
        cast(treated as int) - probability - avg(cast(treated as int) - probability) over (partition by action_id)
            as treatment_residual
    from independent_rows
    qualify row_number() over (partition by action_id order by household_hash) <= 100000

),

long_rows as (

    {{ long_features('sampled', ['action_id', 'treatment_residual', 'probability', 'randomised', 'outcome'], features) }}

),

bins as ({{ feature_bins('long_rows', 10) }}),

binned as ({{ in_bins('long_rows', 'bins') }}),

by_bin as (

    select
        action_id,
        feature,
        bin,
        count(*) as n,
        avg(case when outcome <> 0 then 1 else 0 end) as response_rate,
        power(sum(treatment_residual), 2) as squared_residual,
        sum(probability * (1 - probability)) filter (where randomised) as variance
    from binned
    group by all

),

by_feature as (

    select
        action_id,
        feature,
        sum(n) as n,
        sum(squared_residual / variance) filter (where variance >= 5) as chi_square,
        nullif(count(*) filter (where variance >= 5), 0) as degrees,
        1 - sum(n * response_rate * (1 - response_rate))
        / nullif(sum(n * response_rate) * (1 - sum(n * response_rate) / sum(n)), 0) as response_explained
    from by_bin
    group by all

),

correlations as (

    select
        action_id,
        feature,
        power(covar_pop(number, outcome), 2)
        / nullif(var_pop(number) * var_pop(outcome) filter (where number is not null), 0) as outcome_explained
    from long_rows
    group by all
    having count(number) >= 100

),

judged as (

    select
        by_feature.feature,
        case when {{ 'false' if experiment else 'true' }} then by_feature.action_id end as action_id,
        -- Wilson and Hilferty's cube root turns a chi-square into a normal score.
        max(
            (cbrt(by_feature.chi_square / by_feature.degrees) - 1 + 2 / (9 * by_feature.degrees))
            / sqrt(2 / (9 * by_feature.degrees))
        ) as imbalance_z,
        max(greatest(by_feature.response_explained, correlations.outcome_explained))
        filter (where by_feature.n >= 100) as outcome_explained
    from by_feature
    left join correlations
        on by_feature.action_id = correlations.action_id and by_feature.feature = correlations.feature
    group by all

)

select
    *,
    case
        when action_id is not null and imbalance_z > 5
            then concat(
                'In the campaigns of ', action_id, ', the arms differed in ', feature, ' far beyond chance before the contact. ',
                'Set randomised to false in assignments, or give each row its true probability.'
            )
        when action_id is null and (imbalance_z > 5 or outcome_explained > 0.9)
            then concat(
                'The feature ', feature,
                case
                    when outcome_explained > 0.9 then ' all but determines the outcome'
                    else ' differs between the arms far beyond chance'
                end,
                ', so it was probably measured after the contact. Add it to experiment.exclude; or, if it truly ',
                'came first, to experiment.measured_before.'
            )
    end as message
from judged
