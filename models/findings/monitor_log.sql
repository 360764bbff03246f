{{ config(materialized='view') }}

select * from {{ history('monitor_log') }} as logged
