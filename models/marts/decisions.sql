{{ config(materialized='view') }}
-- depends_on: {{ ref('list_files') }}

select * from {{ history('decision_log') }} as logged
