{{ config(materialized='replaced_view') }}

{{ with_new_rows('estimate_log', ref('new_estimates')) }}
