{{ config(materialized='replaced_view') }}
-- depends_on: {{ ref('list_files') }}

select * from {{ history('decision_log') }} as logged
