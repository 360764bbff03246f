{{ config(materialized='replaced_view') }}

{{ with_new_rows('drift_baselines', ref('new_baselines')) }}
