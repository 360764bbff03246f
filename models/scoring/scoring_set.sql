{{ config(materialized='replaced_view') }}
{% set by_fold = rows_of(ref('run_settings'), 'scores_own_rows') %}

select
    features.customer_id,
    -- Only an experiment's own rows are scored by fold, each by a model that never saw its household.
    {{ household_hash('customers.household_id') if by_fold else 0 }} as household_hash
    {{ model_inputs('features') }}
from {{ ref('feature_values') }} as features
inner join {{ ref('current_customers') }} as customers on features.customer_id = customers.customer_id
