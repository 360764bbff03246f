{{ config(materialized='replaced_view') }}

{{ timeless_inputs(ref('reference_set')) }}
