{{ config(materialized='view') }}

select * from {{ history('control_log') }} as logged
