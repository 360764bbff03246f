{{ config(materialized='replaced_view') }}

select * from {{ ref('fitting_set') }}
where is_in_gate
