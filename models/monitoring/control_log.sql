{{ config(materialized='replaced_view') }}

select * from {{ history('control_log') }} as logged
