{# The messages on a list that consent or a suppression forbids. It reads the rules, not the list's own reasons. #}
{% macro forbidden_contacts(list) %}
    select
        'suppression' as check_name,
        list.customer_id,
        list.channel
    from {{ list }} as list
    left join {{ ref('current_customers') }} as customers on list.customer_id = customers.customer_id
    where exists (
        select 1 from {{ ref('suppressed_households') }} as suppressed
        where
            suppressed.household_id = coalesce(customers.household_id, list.household_id)
            and (suppressed.channel is null or suppressed.channel = list.channel)
    )

    union all

    select
        'consent' as check_name,
        list.customer_id,
        list.channel
    from {{ list }} as list
    anti join {{ ref('current_consent') }} as consent on list.customer_id = consent.customer_id and list.channel = consent.purpose
{% endmacro %}
