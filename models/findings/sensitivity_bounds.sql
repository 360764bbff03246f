{{ config(materialized='replaced_view') }}

select
    action_id,
    cast(subject as double) as gamma,
    estimate as p_value_bound
from {{ champion_estimates(['p_value_bound']) }} as estimates
