{{ config(materialized='replaced_view') }}

select decision_id, as_of, customer_id, action_id from {{ history('decision_log') }} as logged
where arm = 'treated' and customer_id is not null
