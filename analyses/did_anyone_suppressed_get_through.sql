-- Every list ever made, and everything any system sent, by the rule of the quarterly audit. No rows is good.
with messages as (

    select
        'on a list' as found,
        decisions.customer_id,
        coalesce(households.household_id, decisions.household_id) as household_id,
        decisions.channel,
        cast(decisions.as_of as timestamp) + interval 86399 second as sent_at,
        decisions.as_of as sent_on
    from {{ ref('decisions') }} as decisions
    left join {{ ref('household_history') }} as households
        on decisions.customer_id = households.customer_id and decisions.as_of between households.first_day and households.last_day
    where decisions.arm = 'treated'
    union all
    select 'sent' as found, customer_id, household_id, channel, sent_at, sent_on
    from {{ ref('audited_sends') }}

)

select distinct
    found,
    customer_id,
    sent_on,
    channel,
    reason,
    case
        when suppression_known_on is null then 'undated'
        when suppression_known_on < sent_on then 'before'
        when suppression_known_on = sent_on then 'the same day'
        else 'afterwards'
    end as on_file,
    suppressed_customer_id
from ({{ suppressed_messages('messages') }}) as suppressed
order by sent_on desc, customer_id asc, found asc
