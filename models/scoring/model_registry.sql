{{ config(materialized='replaced_view') }}

{{ with_new_rows('model_registry', ref('new_models')) }}
