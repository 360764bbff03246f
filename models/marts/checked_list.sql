{{ config(materialized='replaced_view') }}

-- depends_on: {{ ref('recorded_history') }}
select decision_id, as_of, customer_id, household_id, action_id, channel, expected_value from {{ ref('proposed_list') }}
