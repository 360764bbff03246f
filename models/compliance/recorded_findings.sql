{{ config(materialized='replaced_view', pre_hook="{{ record({
    'monitor_log': ref('new_readings'),
    'estimate_log': ref('policy_estimates'),
    'month_log': '(select * from ' ~ ref('fresh_months') ~ ' where is_settled)',
    'audit_log': ref('new_audits'),
}) }}") }}

-- The hook logs what was measured, after the list is out, so that a fault in a measurement cannot hold the list back.
select * from {{ ref('published_list') }}
