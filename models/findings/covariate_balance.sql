{{ config(materialized='replaced_view') }}

select
    action_id,
    subject as feature,
    max(estimate) filter (where metric = 'imbalance_before') as imbalance_before,
    max(estimate) filter (where metric = 'imbalance_after') as imbalance_after
from {{ champion_estimates(['imbalance_before', 'imbalance_after']) }} as estimates
group by all
