{{ config(materialized='replaced_view') }}

select
    training.*
    {{ model_inputs('features') }}
from {{ ref('training_rows') }} as training
inner join {{ ref('training_features') }} as features
    on training.customer_id = features.customer_id and training.assigned_on = features.as_of
