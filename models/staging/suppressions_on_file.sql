{{ config(materialized='table') }}

-- A table, so that `nextbest erase` can hand a customer's suppressions to their household without reading the export.
{{ suppression_rules() }}
