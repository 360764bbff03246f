{{ config(materialized='replaced_view') }}

select
    action_id,
    subject as entrant,
    max(estimate) filter (where metric = 'contest_log_loss') as log_loss,
    max(estimate) filter (where metric = 'contest_gain') as gain,
    max(estimate) filter (where metric = 'contest_gain_low') as gain_low,
    max(estimate) filter (where metric = 'contest_gain_high') as gain_high,
    max(estimate) filter (where metric = 'contest_shipped') = 1 as shipped
from {{ champion_estimates([
    'contest_log_loss', 'contest_gain', 'contest_gain_low', 'contest_gain_high', 'contest_shipped'
]) }} as estimates
group by all
