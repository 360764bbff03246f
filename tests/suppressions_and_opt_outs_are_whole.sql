{{ config(severity='warn') }}

select * from {{ ref('input_notices') }}
where is_warning
