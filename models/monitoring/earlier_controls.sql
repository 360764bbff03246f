{{ config(materialized='replaced_view') }}

select controls.*
from ({{ latest_controls(history('control_log')) }}) as controls
cross join {{ ref('run_settings') }}
