{# The rules that today's list obeys and that the audit applies to past sends. #}

{# Customer 7, who lives alone, must not join household 7. #}
{% macro household_or_own(customers, households_are_given) -%}
    coalesce(
        {{ customers }}.household_id, concat(case when {{ households_are_given }} then 'customer ' else '' end, {{ customers }}.customer_id)
    )
{%- endmacro %}


{#
    With `settings` and `spellings` (household_spellings) in scope. A household is in the permanent holdout while this is
    below holdout_share. A customer with no household is drawn by their own id.
#}
{% macro holdout_draw(household_id) -%}
    {%- set drawn_as = "replace(coalesce(spellings.drawn_as, " ~ household_id ~ "), 'customer ', '')" -%}
    {{ hex_number("md5(concat(settings.salt, ':holdout:', " ~ drawn_as ~ '))') }} / power(2, 40)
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


{# What is left of an id when spreadsheets and typists have had their way. nextbest.erasure.store.loose_id is the same. #}
{% macro loose_id(id) -%}
    trim(leading {{ nextbest.text_literal("0+'") }} from regexp_replace(
        translate(lower({{ id }}), {{ nextbest.text_literal(' \t\u00a0\u202f\u200b') }}, ''), '[.,]0+$', ''
    ))
{%- endmacro %}


{# Systems write "never" as 31-Dec-99, 1900-01-01 or 1970-01-01, so an end from the last century is no end. #}
{% macro last_day_of_suppression(ends_at) -%}
    case when cast({{ ends_at }} as date) > cast('2000-01-01' as date) then cast({{ ends_at }} as date) end
{%- endmacro %}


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
