{{ config(materialized='replaced_view') }}

{{ with_new_rows('control_log', ref('new_controls')) }}
