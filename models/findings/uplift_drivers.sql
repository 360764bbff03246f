{{ config(materialized='replaced_view') }}

select
    action_id,
    subject as feature,
    max(estimate) filter (where metric = 'uplift_importance') as uplift_importance,
    max(estimate) filter (where metric = 'outcome_importance') as outcome_importance
from {{ champion_estimates(['uplift_importance', 'outcome_importance']) }} as estimates
group by all
