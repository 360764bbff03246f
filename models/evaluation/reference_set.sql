{{ config(materialized='replaced_view') }}

select
    reference.action_id,
    reference.customer_id,
    0 as household_hash
    {{ model_inputs('features') }}
from {{ ref('reference_rows') }} as reference
inner join {{ ref('training_features') }} as features
    on reference.customer_id = features.customer_id and reference.as_of = features.as_of
