{{ config(materialized='replaced_view') }}

select
    cast(date_trunc('quarter', contacts.sent_on) as date) as quarter,
    contacts.customer_id,
    households.household_id,
    contacts.channel,
    contacts.action_id,
    contacts.decision_id,
    contacts.sent_at,
    contacts.sent_on,
    households.known_on as household_known_on
from {{ ref('staged_contacts') }} as contacts
left join {{ ref('household_history') }} as households
    on contacts.customer_id = households.customer_id and contacts.sent_on between households.first_day and households.last_day
