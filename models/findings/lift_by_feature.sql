{{ config(materialized='replaced_view') }}

select
    action_id,
    subject as features,
    bin as bin_order,
    label as bin,
    n_treated,
    n_control,
    predicted as predicted_lift,
    {{ with_interval('observed_lift') }}
from {{ champion_estimates(['feature_lift']) }} as estimates
