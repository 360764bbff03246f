{# The rules that today's list obeys and that the audit applies to past sends. #}

{# Customer 7, who lives alone, must not join household 7. #}
{% macro household_or_own(customers, households_are_given) -%}
    coalesce(
        {{ customers }}.household_id, concat(case when {{ households_are_given }} then 'customer ' else '' end, {{ customers }}.customer_id)
    )
{%- endmacro %}


{# A household is in the permanent holdout while this is below holdout_share. Living alone, one's draw is one's own id's. #}
{% macro holdout_draw(household_id) -%}
    {{ hex_number("md5(concat(settings.salt, ':holdout:', replace(" ~ household_id ~ ", 'customer ', '')))") }} / power(2, 40)
{%- endmacro %}


{#
    An aggregate over `consent`. A grant counts from the day it takes effect. A withdrawal that is heeded wins a tie and,
    if it has no time of day, the whole of its day. Where consent is waived, everybody has it until they opt out.
#}
{% macro consent_stands(day, heeded='true', waived='settings.waives_consent and not settings.has_consent') -%}
    coalesce(
        max(case
            when consent.granted and cast(consent.effective_at as date) <= {{ day }} then consent.effective_at
            when {{ waived }} then cast('1900-01-01' as timestamp)
        end) > coalesce(
            max(case
                when consent.effective_at = date_trunc('day', consent.effective_at) then consent.effective_at + interval 86399 second
                else consent.effective_at
            end) filter (where not consent.granted and {{ heeded }}),
            cast('0001-01-01' as timestamp)
        ),
        false
    )
{%- endmacro %}


{% macro known_channels() -%}
    select channel from {{ ref('staged_actions') }} union distinct select channel from {{ ref('staged_channels') }}
{%- endmacro %}


{#
    Every suppression, held by a customer or, once they are erased, by their household. An empty channel means all of
    them, and so does one that we do not know, such as `all` or a misspelling.
#}
{% macro suppression_rules() %}
    select
        held.customer_id,
        held.household_id,
        known.channel,
        held.reason,
        held.starts_at,
        held.ends_on,
        held.known_on
    from (
        select customer_id, cast(null as string) as household_id, channel, reason, starts_at, ends_on, known_on
        from {{ ref('staged_suppressions') }}
        union all
        select null, household_id, channel, null, starts_at, ends_on, known_on from {{ ref('erased_suppressions') }}
    ) as held
    left join ({{ known_channels() }}) as known on held.channel = known.channel
{% endmacro %}


{# Past messages, once for each suppression that covered them. They need customer_id, household_id, channel, sent_at and sent_on. #}
{% macro suppressed_messages(messages) %}
    with covered as (

        select
            coalesce(held.household_id, members.household_id) as household_id,
            held.* except (household_id),
            members.first_day,
            members.last_day,
            members.known_on as member_known_on,
            false as may_have_moved
        from {{ ref('suppressions_on_file') }} as held
        left join {{ ref('household_history') }} as members on held.customer_id = members.customer_id
        union all
        {# The log of households has no dates, so it cannot say which of several was theirs on the day. #}
        select former.household_id, held.* except (household_id), null, null, null, former.households > 1
        from {{ ref('suppressions_on_file') }} as held
        inner join (
            select *, count(*) over (partition by customer_id) as households from {{ ref('known_households') }} where is_former
        ) as former on held.customer_id = former.customer_id

    )

    select
        messages.*,
        covered.customer_id as suppressed_customer_id,
        covered.reason,
        covered.known_on as suppression_known_on,
        covered.member_known_on,
        covered.may_have_moved
    from {{ messages }} as messages
    {# A suppressed id that is no customer's has no household, and still must not be contacted. #}
    inner join covered
        on
            coalesce(messages.household_id, concat('unknown ', messages.customer_id))
            = coalesce(covered.household_id, concat('unknown ', covered.customer_id))
    where
        coalesce(covered.channel, messages.channel) = messages.channel
        and coalesce(messages.sent_on between covered.first_day and covered.last_day, true)
        and coalesce(covered.starts_at <= messages.sent_at, true)
        and coalesce(covered.ends_on >= messages.sent_on, true)
{% endmacro %}
