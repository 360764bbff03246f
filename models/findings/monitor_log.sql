{{ config(materialized='replaced_view') }}

select * from {{ history('monitor_log') }} as logged
