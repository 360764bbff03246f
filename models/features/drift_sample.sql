with sampled as (

    select customer_id from {{ ref('current_customers') }}
    where in_audience
    order by sample_order
    limit 10000

)

select
    features.customer_id,
    0 as household_hash
    {{ model_inputs('features') }}
from {{ ref('feature_values') }} as features
inner join sampled on features.customer_id = sampled.customer_id
