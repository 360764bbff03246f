{% set due = rows_of(ref('quarters_to_audit')) | map(attribute='quarter') | join("', date '") %}
{# Written out, so that on all but four days of the year the engine sees that there is nothing to read. #}
{% set is_due = "quarter in (date '" ~ due ~ "')" if due else 'false' %}

with sent as (

    select
        quarter,
        count(*) as sends,
        min(sent_on) as first_sent_on,
        max(sent_on) as last_sent_on
    from (
        select distinct quarter, sent_on, {{ transient_hash(['customer_id', 'channel', 'action_id', 'decision_id', 'sent_at']) }} as send
        from {{ ref('audited_sends') }}
        where {{ is_due }}
    ) as sends
    group by quarter

),

violations as (

    select * from {{ ref('send_violations') }}
    where {{ is_due }}

)

select
    sent.*,
    {% for rule, is_checked in [
        ('suppression', 'settings.has_suppressions'), ('consent', 'settings.has_consent'), ('holdout', 'true'),
    ] %}
        {% for name, is_doubtful in [('violations', 'false'), ('doubtful', 'true')] %}
            -- With its table waived, a rule can still be found broken, but never shown to have been kept.
            nullif(
                count(*) filter (where violations.violation = '{{ rule }}' and violations.is_doubtful = {{ is_doubtful }}),
                case when {{ is_checked }} then -1 else 0 end
            ) as {{ rule }}_{{ name }},
        {% endfor %}
    {% endfor %}
    count(*) filter (where violations.violation = 'control') as control_violations,
    settings.as_of as audited_on
from sent
left join violations on sent.quarter = violations.quarter
cross join {{ ref('run_settings') }} as settings
group by
    sent.quarter, sent.sends, sent.first_sent_on, sent.last_sent_on, settings.as_of, settings.has_suppressions, settings.has_consent
