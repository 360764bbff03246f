{{ config(materialized='replaced_view') }}

{{ with_new_rows('monitor_log', ref('new_readings')) }}
