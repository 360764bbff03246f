{{ config(materialized='replaced_view') }}

select
    action_id,
    bin as decile,
    n_treated,
    n_control,
    predicted as predicted_lift,
    {{ with_interval('observed_lift') }}
from {{ champion_estimates(['decile_lift']) }} as estimates
