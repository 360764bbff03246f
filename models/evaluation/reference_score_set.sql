{{ config(materialized='view') }}

{{ timeless_inputs(ref('reference_set')) }}
