{{ config(materialized='view', pre_hook="{{ remember('drift_baselines', ref('new_baselines'), ['model_version']) }}") }}

select * from {{ source('nextbest_state', 'drift_baselines') }}
