{{ config(materialized='replaced_view') }}

select policies.*
from {{ history('policy_log') }} as policies
inner join {{ ref('controls') }} as controls on policies.policy_id = controls.version and controls.event = 'revert'
qualify policies.as_of = max(policies.as_of) over ()
