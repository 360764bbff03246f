{{ config(materialized='view') }}

{{ timeless_inputs(ref('drift_sample')) }}
