{{ config(materialized='replaced_view') }}

select
    action_id,
    bin as decile,
    n_treated + n_control as n,
    predicted,
    {{ with_interval('observed') }}
from {{ champion_estimates(['reliability']) }} as estimates
