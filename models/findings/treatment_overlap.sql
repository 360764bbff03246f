{{ config(materialized='replaced_view') }}

select
    action_id,
    bin / 20 as probability_from,
    (bin + 1) / 20 as probability_to,
    n_treated,
    n_control,
    cast(round(estimate * (n_treated + n_control)) as bigint) as n_trimmed
from {{ champion_estimates(['overlap']) }} as estimates
