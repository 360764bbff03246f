{{ config(
    materialized='view',
    pre_hook="{{ remember('monitor_log', ref('new_readings'), ['as_of', 'monitor', 'subject']) }}"
) }}
-- A reading is logged only after what it calls for has been.
-- depends_on: {{ ref('control_log') }}

select * from {{ source('nextbest_state', 'monitor_log') }}
