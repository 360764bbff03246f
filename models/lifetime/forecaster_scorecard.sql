{{ config(materialized='replaced_view') }}

with errors as (

    select
        cutoff,
        forecaster,
        actual,
        -- Sums of decimals are the same in any order; sums of doubles are not.
        cast(forecast - actual as decimal(18, 8)) as error,
        cast(power(forecast - actual, 2) as decimal(28, 8)) as squared_error,
        case when x = 0 then '0' when x = 1 then '1' when x <= 3 then '2-3' when x <= 7 then '4-7' else '8+' end
            as repeat_purchases
    from {{ ref('holdout_forecasts') }}

)

select
    cutoff,
    forecaster,
    coalesce(repeat_purchases, 'all') as frequency_group,
    count(*) as customers,
    cast(sum(actual) as bigint) as actual_purchases,
    cast(sum(abs(error)) as double) / count(*) as mae,
    sqrt(cast(sum(squared_error) as double) / count(*)) as rmse,
    cast(sum(error) as double) as bias
from errors
group by grouping sets ((cutoff, forecaster, repeat_purchases), (cutoff, forecaster))
