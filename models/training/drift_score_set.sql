{{ config(materialized='replaced_view') }}

{{ timeless_inputs(ref('drift_sample')) }}
